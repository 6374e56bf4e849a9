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
  let [oldFrom, newFrom] = [0, 0];
  for (const { oldAt, newAt } of [...anchors(before, after), { oldAt: before.length, newAt: after.length }]) {
    if (oldAt > oldFrom || newAt > newFrom)
      addStretch(lines, before.slice(oldFrom, oldAt), after.slice(newFrom, newAt));
    if (oldAt < before.length) lines.push({ kind: 'same', text: before[oldAt] as string });
    oldFrom = oldAt + 1;
    newFrom = newAt + 1;
  }
  return lines;
}

function addStretch(lines: DiffLine[], removed: string[], added: string[]): void {
  const add = (kind: DiffLine['kind'], texts: string[]): void => texts.forEach((text) => lines.push({ kind, text }));
  // Most stretches have no line in common, and so nothing to align.
  const old = new Set(removed);
  const changes = added.some((line) => old.has(line)) && diffArrays(removed, added, { maxEditLength: MAX_EDITS });
  if (changes) {
    for (const change of changes) add(change.added ? 'added' : change.removed ? 'removed' : 'same', change.value);
  } else {
    add('removed', removed);
    add('added', added);
  }
}

interface Anchor {
  oldAt: number;
  newAt: number;
  previous?: Anchor;
}

/** The longest run, in order on both sides, of lines that occur once in each: patience diff's fixed points. */
function anchors(before: string[], after: string[]): Anchor[] {
  const inAfter = positions(after);
  const piles: Anchor[] = [];
  positions(before).forEach((oldAt, line) => {
    const newAt = inAfter.get(line) ?? -1;
    if (oldAt < 0 || newAt < 0) return;
    const pile = pileFor(newAt, piles);
    piles[pile] = { oldAt, newAt, previous: piles[pile - 1] };
  });
  const found: Anchor[] = [];
  for (let anchor = piles.at(-1); anchor; anchor = anchor.previous) found.push(anchor);
  return found.reverse();
}

/** The first pile whose top lies after `newAt`. Unless lines have moved, that is a new one. */
function pileFor(newAt: number, piles: Anchor[]): number {
  let high = piles.length;
  let low = (piles.at(-1)?.newAt ?? -1) < newAt ? high : 0;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((piles[middle] as Anchor).newAt < newAt) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Where each line is, or -1 for one that is repeated. */
function positions(lines: string[]): Map<string, number> {
  const found = new Map<string, number>();
  lines.forEach((line, at) => found.set(line, found.has(line) ? -1 : at));
  return found;
}

function abridge(lines: DiffLine[]): DiffLine[] {
  const kept: DiffLine[] = [];
  let lastChange = -Infinity;
  let nextChange = -1;
  lines.forEach((line, at) => {
    if (line.kind !== 'same') lastChange = at;
    while (nextChange < at || lines[nextChange]?.kind === 'same') nextChange++;
    const nearNext = nextChange < lines.length && nextChange - at <= CONTEXT;
    if (nearNext || at - lastChange <= CONTEXT) kept.push(line);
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
