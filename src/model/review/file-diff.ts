// The diff that a reviewer reads. Models miscount from hunk headers, so each line carries its number in the new file.
import { commonRuns, linesOf } from './lines.ts';

const CONTEXT = 8;
const GUTTER = 5;

export interface FileDiff {
  file: string;
  /** Such as "added" or "renamed from a.ts". */
  change: string;
  lines: string[];
}

export function numberedDiff(oldText: string, newText: string): string[] {
  const before = linesOf(oldText);
  const after = linesOf(newText);
  const output: string[] = [];
  const show = (from: number, to: number, mark: string): void => {
    for (let index = from; index < to; index++)
      output.push(`${String(index + 1).padStart(GUTTER)} ${mark}${after[index]}`);
  };
  let [inBefore, inAfter] = [0, 0];
  for (const run of [...commonRuns(before, after), { before: before.length, after: after.length, length: 0 }]) {
    for (; inBefore < run.before; inBefore++) output.push(`${' '.repeat(GUTTER)} -${before[inBefore]}`);
    show(inAfter, run.after, '+');
    inBefore = run.before + run.length;
    inAfter = run.after + run.length;

    const trailing = run.before > 0 || run.after > 0 ? CONTEXT : 0;
    const leading = inBefore < before.length || inAfter < after.length ? CONTEXT : 0;
    if (trailing + leading >= run.length) show(run.after, inAfter, ' ');
    else {
      show(run.after, run.after + trailing, ' ');
      if (trailing && leading) output.push('⋮'.padStart(GUTTER));
      show(inAfter - leading, inAfter, ' ');
    }
  }
  return output;
}
