// The lines of an inline diff, in time that grows with the size of the files and not with its square.
import { diffArrays } from 'diff';
import type { Diff } from '../../model/thread.ts';

export interface DiffLine {
  /** `skipped` stands for unchanged lines that are left out. */
  kind: 'same' | 'added' | 'removed' | 'skipped';
  text: string;
}

const CONTEXT = 2;
/** A stretch that differs by more than this is shown as replaced. */
const MAX_EDITS = 150;

const known = new WeakMap<Diff, DiffLine[]>();

export function diffLines(diff: Diff): DiffLine[] {
  const lines = known.get(diff) ?? abridge(compare(linesOf(diff.oldText ?? ''), linesOf(diff.newText)));
  known.set(diff, lines);
  return lines;
}

export function compare(before: string[], after: string[]): DiffLine[] {
  const lines: DiffLine[] = [];
  const add = (kind: DiffLine['kind'], texts: string[]): void => texts.forEach((text) => lines.push({ kind, text }));
  let [oldFrom, newFrom] = [0, 0];
  for (const [oldAt, newAt] of [...anchors(before, after), [before.length, after.length] as const]) {
    const [removed, added] = [before.slice(oldFrom, oldAt), after.slice(newFrom, newAt)];
    const changes = removed.length > 0 && added.length > 0 && diffArrays(removed, added, { maxEditLength: MAX_EDITS });
    if (changes) {
      for (const change of changes) add(change.added ? 'added' : change.removed ? 'removed' : 'same', change.value);
    } else {
      add('removed', removed);
      add('added', added);
    }
    add('same', before.slice(oldAt, oldAt + 1));
    [oldFrom, newFrom] = [oldAt + 1, newAt + 1];
  }
  return lines;
}

type Anchor = readonly [oldAt: number, newAt: number];

/** The longest run, in order on both sides, of lines that occur once in each: patience diff's fixed points. */
function anchors(before: string[], after: string[]): Anchor[] {
  type Link = { anchor: Anchor; previous: Link | undefined };
  const inAfter = positions(after);
  const piles: Link[] = [];
  for (const [line, oldAt] of positions(before)) {
    const newAt = inAfter.get(line) ?? -1;
    if (oldAt < 0 || newAt < 0) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle] as Link).anchor[1] < newAt) low = middle + 1;
      else high = middle;
    }
    piles[low] = { anchor: [oldAt, newAt], previous: piles[low - 1] };
  }
  const found: Anchor[] = [];
  for (let link = piles.at(-1); link; link = link.previous) found.push(link.anchor);
  return found.reverse();
}

/** Where each line is, or -1 for one that is repeated. */
function positions(lines: string[]): Map<string, number> {
  const found = new Map<string, number>();
  lines.forEach((line, at) => found.set(line, found.has(line) ? -1 : at));
  return found;
}

function abridge(lines: DiffLine[]): DiffLine[] {
  const kept: DiffLine[] = [];
  const changed = lines.flatMap(({ kind }, at) => (kind === 'same' ? [] : at));
  let next = 0;
  lines.forEach((line, at) => {
    if ((changed[next] ?? Infinity) < at - CONTEXT) next++;
    if ((changed[next] ?? Infinity) <= at + CONTEXT) kept.push(line);
    else if (kept.length > 0 && kept.at(-1)?.kind !== 'skipped') kept.push({ kind: 'skipped', text: '' });
  });
  return kept.at(-1)?.kind === 'skipped' ? kept.slice(0, -1) : kept;
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export function diffText(lines: DiffLine[]): string {
  return lines.map(({ text }) => `${text}\n`).join('');
}
