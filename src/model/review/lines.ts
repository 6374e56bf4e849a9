import { diffArrays } from 'diff';
import type { Span } from './report.ts';

/** Lines as an editor counts them, without the empty one after a final line break. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function linesAt(lines: string[], { line, endLine }: Span): string[] {
  return lines.slice(line - 1, endLine);
}

/** `length` lines that are equal from index `before` of the old text and index `after` of the new. */
export interface Run {
  before: number;
  after: number;
  length: number;
}

/** Past this many differing lines, the comparison would hold up the editor. */
const MAX_EDITS = 1000;

/** The stretches that two texts share, in order. */
export function commonRuns(before: string[], after: string[]): Run[] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  // A line that only one side has cannot be common. Leaving those out makes even a rewrite cheap to compare.
  const left = shared(before, after, head, tail);
  const right = shared(after, before, head, tail);
  const parts = diffArrays(
    left.map((index) => before[index]),
    right.map((index) => after[index]),
    { maxEditLength: MAX_EDITS },
  );
  const runs: Run[] = [];
  const add = (run: Run): void => {
    const last = runs.at(-1);
    if (last && last.before + last.length === run.before && last.after + last.length === run.after) {
      last.length += run.length;
    } else if (run.length > 0) runs.push(run);
  };
  add({ before: 0, after: 0, length: head });
  let [inLeft, inRight] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added) inRight += count;
    else if (removed) inLeft += count;
    else for (let n = 0; n < count; n++) add({ before: left[inLeft++]!, after: right[inRight++]!, length: 1 });
  }
  add({ before: before.length - tail, after: after.length - tail, length: tail });
  return runs;
}

function shared(lines: string[], others: string[], head: number, tail: number): number[] {
  const present = new Set(others.slice(head, others.length - tail));
  const indexes: number[] = [];
  for (let index = head; index < lines.length - tail; index++) if (present.has(lines[index]!)) indexes.push(index);
  return indexes;
}
