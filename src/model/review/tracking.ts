// A finding's place is never updated edit by edit. It is worked out from the reviewed text and today's text,
// so typing, undo, a formatter, a checkout and a reload are all the same case.
import { commonRuns, linesAt, linesOf } from './lines.ts';
import type { Run } from './lines.ts';
import type { Span } from './report.ts';

export interface Tracked extends Span {
  /** The lines read exactly as they did when they were reviewed. */
  intact: boolean;
}

/** Compares two texts once, and gives a function that finds a span of the first in the second. */
export function tracker(reviewed: string, current: string): (span: Span) => Tracked {
  if (reviewed === current) return ({ line, endLine }) => ({ line, endLine, intact: true });
  const before = linesOf(reviewed);
  const after = linesOf(current);
  const runs = commonRuns(before, after);
  const findBefore = finder(before);
  const findAfter = finder(after);
  const clamp = (index: number): number => Math.max(1, Math.min(after.length, index + 1));

  return (span) => {
    const [first, last] = [span.line - 1, span.endLine - 1];
    const at = (index: number): Tracked => ({ line: index + 1, endLine: index + 1 + last - first, intact: true });
    const start = runsAround(runs, first);
    if (start.run && last < start.run.before + start.run.length) return at(start.run.after + first - start.run.before);

    // Cut and pasted elsewhere. Only code that is unique on both sides can be told from a lookalike.
    const code = linesAt(before, span);
    const moved = findAfter(code);
    if (moved !== undefined && findBefore(code) !== undefined) return at(moved);

    const line = clamp(project(start, first, after.length));
    const end = runsAround(runs, last);
    const endLine = clamp(project(end, last, after.length));
    return { line, endLine: Math.max(line, endLine), intact: false };
  };
}

interface Around {
  /** The last run that starts at or before a line, and the one after it. */
  run?: Run;
  next?: Run;
}

function runsAround(runs: Run[], index: number): Around {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (runs[middle]!.before <= index) low = middle + 1;
    else high = middle;
  }
  return { run: runs[low - 1], next: runs[low] };
}

/** Where a line went or, if it was replaced, the line in its place. */
function project({ run, next }: Around, index: number, length: number): number {
  const shifted = run ? run.after + index - run.before : index;
  const gapStart = run ? run.after + run.length : 0;
  return Math.min(shifted, Math.max(gapStart, (next?.after ?? length) - 1));
}

/** Gives the index at which some code occurs in `lines`, if one of its lines singles the place out. */
function finder(lines: string[]): (code: string[]) => number | undefined {
  let places: Map<string, number[]> | undefined;
  return (code) => {
    const known = (places ??= Map.groupBy(lines.keys(), (index) => lines[index]!));
    const offset = code.findIndex((line) => /\w/.test(line) && known.get(line)?.length === 1);
    if (offset < 0) return undefined;
    const start = known.get(code[offset]!)![0]! - offset;
    return code.every((line, n) => lines[start + n] === line) ? start : undefined;
  };
}
