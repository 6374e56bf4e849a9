// A file's change as hunks that are kept or undone one by one.
import type { FileState } from '../../snapshots/files.ts';
import { applyHunks, type Hunk, hunksBetween, splitLines } from '../../snapshots/lines.ts';
import { type FileChange, isText } from '../../snapshots/merge.ts';
import type { Mark } from './change-set.ts';

/** Where a hunk is in a document now. Lines count from 0, and `end` is not part of it. */
export interface PlacedHunk {
  index: number;
  start: number;
  end: number;
  /** The lines that it took away. */
  removed: Buffer;
}

export class FileHunks {
  private readonly change: FileChange;
  private readonly lines: string[] = [];
  /** Empty where the change can only be taken whole: a new, deleted or binary file, a link, a mode. */
  private readonly hunks: Hunk[] = [];

  constructor(change: FileChange) {
    this.change = change;
    const { from, to } = change;
    if (!from || !to || !isText(from) || !isText(to)) return;
    this.lines = linesOf(from);
    this.hunks = hunksBetween(this.lines, linesOf(to));
  }

  /** One mark for each hunk. */
  spread(marks: Mark[]): Mark[] {
    return Array.from({ length: Math.max(1, this.hunks.length) }, (_, index) => marks[index] ?? marks[0]!);
  }

  /** The file with every hunk but those that are undone. */
  stateAt(marks: Mark[]): FileState | null {
    const { from, to } = this.change;
    if (marks.every((mark) => mark === 'undone')) return from;
    if (!marks.includes('undone')) return to;
    const applied = this.hunks.filter((_, index) => marks[index] !== 'undone');
    return { ...to!, bytes: Buffer.from(applyHunks(this.lines, applied), 'latin1') };
  }

  /** The open hunks, found again in `current`. One whose lines have all been rewritten since is left out. */
  place(givenMarks: Mark[], current: Buffer): PlacedHunk[] {
    const marks = this.spread(givenMarks);
    const applied = this.stateAt(marks);
    if (!applied || !isText(applied) || !marks.includes('open')) return [];
    const now = bare(splitLines(current.toString('latin1')));
    if (!this.change.from) return [{ index: 0, start: 0, end: now.length, removed: Buffer.alloc(0) }];

    const drift = hunksBetween(bare(linesOf(applied)), now);
    const placed: PlacedHunk[] = [];
    let shift = 0;
    for (const [index, hunk] of this.hunks.entries()) {
      if (marks[index] === 'undone') continue;
      const start = hunk.start + shift;
      const end = start + hunk.lines.length;
      shift = end - hunk.end;
      const rewritten = drift.some(
        (edit) => edit.start <= start && end <= edit.end && edit.start < end && start < edit.end,
      );
      if (marks[index] !== 'open' || rewritten) continue;
      const removed = Buffer.from(this.lines.slice(hunk.start, hunk.end).join(''), 'latin1');
      const first = moved(start, drift);
      placed.push({ index, start: first, end: end > start ? moved(end - 1, drift) + 1 : first, removed });
    }
    return placed;
  }
}

function linesOf(state: FileState): string[] {
  return splitLines(state.bytes.toString('latin1'));
}

/** An editor evens out a file's line ends, which moves no line. */
function bare(lines: string[]): string[] {
  return lines.map((line) => line.replace(/\r?\n$/, ''));
}

function moved(line: number, edits: Hunk[]): number {
  const edit = edits.findLast(({ start }) => start <= line);
  if (!edit) return line;
  const newEnd = edit.newStart + edit.lines.length;
  return line < edit.end ? Math.min(edit.newStart + line - edit.start, newEnd) : newEnd + line - edit.end;
}
