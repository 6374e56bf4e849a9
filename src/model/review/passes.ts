// Splits a change into prompts. Every line of every diff lands in exactly one pass.
import type { FileDiff } from './file-diff.ts';

export type Pass = FileDiff[];

/** What a file's heading costs, beside its name. */
const HEADING = 60;
const TEST_FOLDERS = /^(?:src|lib|source|main|include|tests?|specs?|unit|__tests__)$/;
const TEST_AFFIXES = /^test_|[_-](?:test|spec)$|Tests?$/;

export function sizeOf({ file, lines }: FileDiff): number {
  return lines.reduce((sum, line) => sum + line.length + 1, file.length + HEADING);
}

/** Fills passes of at most `budget` characters, keeping a file with its tests and next to its neighbours. */
export function splitIntoPasses(diffs: FileDiff[], budget: number): Pass[] {
  const families = [...Map.groupBy(diffs, ({ file }) => familyOf(file))].sort(([a], [b]) => (a < b ? -1 : 1));
  const passes: Pass[] = [];
  let room = 0;
  for (const [, family] of families) {
    const size = family.reduce((sum, diff) => sum + sizeOf(diff), 0);
    const groups = size <= budget ? [family] : family.flatMap((diff) => partsOf(diff, budget)).map((part) => [part]);
    for (const group of groups) {
      const needed = group.reduce((sum, diff) => sum + sizeOf(diff), 0);
      if (needed > room) {
        passes.push([]);
        room = budget;
      }
      passes.at(-1)!.push(...group);
      room -= needed;
    }
  }
  return passes;
}

/** `src/cart/total.ts`, `src/cart/total.css` and `test/cart/total.test.js` are all `cart/total`. */
function familyOf(file: string): string {
  const folders = file.split('/');
  const stem = folders
    .pop()!
    .replace(/(?<!^)\..*/s, '')
    .replace(TEST_AFFIXES, '');
  return [...folders.filter((folder) => !TEST_FOLDERS.test(folder)), stem].join('/');
}

function partsOf(diff: FileDiff, budget: number): FileDiff[] {
  if (sizeOf(diff) <= budget) return [diff];
  const chunks: string[][] = [];
  let room = 0;
  for (const line of diff.lines) {
    if (line.length + 1 > room) {
      chunks.push([]);
      room = budget - diff.file.length - HEADING;
    }
    chunks.at(-1)!.push(line);
    room -= line.length + 1;
  }
  return chunks.map((lines, index) => ({
    ...diff,
    change: `${diff.change}, part ${index + 1} of ${chunks.length}`,
    lines,
  }));
}
