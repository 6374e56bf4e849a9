// Finds paths by a few of their letters. Paths are kept best first, so a search stops once it has enough.

/** How many loose matches are weighed against each other. */
const LOOSE_CANDIDATES = 200;
const SLASH = 47;

/** The paths that hold a query's letters in order, which every kind of match does, and where in each the last one is. */
interface Holders {
  wanted: string;
  indexes: Int32Array;
  ends: Int32Array;
  /** All that hold the query unbroken, if a search has found them to be few. */
  unbroken?: Int32Array;
}

export class PathIndex {
  private readonly paths: string[];
  /** Every path, folded and ended by a zero. A string for each would cost far more to make, to keep and to read. */
  private readonly text: string;
  /** Where in `text` each path starts, and each name. */
  private readonly starts: Int32Array;
  private readonly nameStarts: Int32Array;
  /** A bit for each letter present, which rules most names out without reading them. */
  private readonly nameBits: Int32Array;
  /** For each start of the last query, so that a key costs one step, and a backspace none. */
  private readonly typed: Holders[];

  /** Paths are `/`-separated. A folder ends in `/`. */
  constructor(paths: string[]) {
    this.paths = shortestFirst(paths);
    const text = (this.text = fold(`${this.paths.join('\0')}\0`));
    const starts = (this.starts = new Int32Array(paths.length + 1));
    this.nameStarts = new Int32Array(paths.length);
    this.nameBits = new Int32Array(paths.length);
    const indexes = new Int32Array(paths.length);
    for (let at = 0; at < paths.length; at++) {
      const end = text.indexOf('\0', starts[at]);
      let name = end - 1;
      while (name > starts[at]! && text.charCodeAt(name - 1) !== SLASH) name--;
      indexes[at] = at;
      starts[at + 1] = end + 1;
      this.nameStarts[at] = name;
      this.nameBits[at] = bitsOf(text, name, end);
    }
    this.typed = [{ wanted: '', indexes, ends: starts }];
  }

  /** Names that start with the query, then names and paths that hold it, then those that hold its letters in order. */
  search(query: string, limit: number): string[] {
    const wanted = fold(query.replaceAll('\\', '/'));
    const bits = bitsOf(wanted, 0, wanted.length);
    const { text, starts, nameStarts, nameBits } = this;
    const holders = this.holdersOf(wanted);
    const unbroken = this.typed.findLast((start) => start.unbroken)?.unbroken ?? holders.indexes;
    const found = new Set<number>();
    const take = (indexes: Int32Array, most: number, matches: (at: number) => boolean): number[] => {
      const taken: number[] = [];
      for (let next = 0; next < indexes.length && taken.length < most && found.size < limit; next++) {
        const at = indexes[next]!;
        if (matches(at) && !found.has(at)) taken.push(at);
      }
      return taken;
    };
    const add = (taken: number[]): void => taken.forEach((at) => found.add(at));
    const mayBeInName = (at: number): boolean => (nameBits[at]! & bits) === bits;
    const inName = (at: number, holds: typeof holdsUnbroken): boolean =>
      mayBeInName(at) && holds(text, nameStarts[at]!, starts[at + 1]!, wanted);

    add(take(unbroken, limit, (at) => mayBeInName(at) && text.startsWith(wanted, nameStarts[at])));
    add(take(unbroken, limit, (at) => inName(at, holdsUnbroken)));
    add(take(unbroken, limit, (at) => holdsUnbroken(text, starts[at]!, starts[at + 1]!, wanted)));
    if (found.size < limit) holders.unbroken = Int32Array.from(found).sort();
    const loose = [
      ...take(holders.indexes, LOOSE_CANDIDATES, (at) => inName(at, holdsInOrder)),
      ...take(holders.indexes, LOOSE_CANDIDATES, () => true),
    ].map((at) => ({ at, cost: looseness(this.paths[at]!, wanted) }));
    add(loose.sort((a, b) => a.cost - b.cost).map(({ at }) => at));
    return [...found].slice(0, limit).map((at) => this.paths[at]!);
  }

  private holdersOf(wanted: string): Holders {
    const { typed, text, starts } = this;
    while (!wanted.startsWith(typed.at(-1)!.wanted)) typed.pop();
    while (typed.length <= wanted.length) {
      const before = typed.at(-1)!;
      const letter = wanted[typed.length - 1]!;
      const indexes = new Int32Array(before.indexes.length);
      const ends = new Int32Array(indexes.length);
      let kept = 0;
      // A letter that is found beyond its path serves a later one, so no part of the text is read twice.
      for (let next = 0, end = 0; next < indexes.length; next++) {
        if (end <= before.ends[next]!) end = text.indexOf(letter, before.ends[next]) + 1;
        if (end === 0) break;
        indexes[kept] = before.indexes[next]!;
        ends[kept] = end;
        if (end < starts[indexes[kept]! + 1]!) kept++;
      }
      typed.push({ wanted: wanted.slice(0, typed.length), indexes: indexes.subarray(0, kept), ends });
    }
    return typed.at(-1)!;
  }
}

/** The files, and every folder that leads to one. */
export function withFolders(files: string[]): string[] {
  const folders = new Set<string>();
  for (const file of files) {
    for (let end = nameStart(file); end > 0 && !folders.has(file.slice(0, end)); end = nameStart(file.slice(0, end))) {
      folders.add(file.slice(0, end));
    }
  }
  return [...folders, ...files];
}

export function nameStart(path: string): number {
  return path.length < 2 ? 0 : path.lastIndexOf('/', path.length - 2) + 1;
}

/** By the length of the name, and then of the whole. There are few such ranks, so only they are sorted. */
function shortestFirst(paths: string[]): string[] {
  const ranks = Map.groupBy(paths, (path) => (path.length - nameStart(path)) * 4096 + Math.min(path.length, 4095));
  const sorted = [...ranks].sort(([a], [b]) => a - b).map(([, ofRank]) => ofRank);
  return ([] as string[]).concat(...sorted);
}

/** macOS spells an accent as a character of its own; a keyboard does not. */
function fold(text: string): string {
  return text.normalize().toLowerCase();
}

function bitsOf(text: string, from: number, to: number): number {
  let bits = 0;
  for (let at = from; at < to; at++) {
    const code = text.charCodeAt(at);
    bits |= 1 << (code >= 97 && code <= 122 ? code - 97 : 26 + (code % 6));
  }
  return bits;
}

function holdsUnbroken(text: string, from: number, to: number, wanted: string): boolean {
  return text.slice(from, to).includes(wanted);
}

function holdsInOrder(text: string, from: number, to: number, wanted: string): boolean {
  let next = 0;
  for (let at = from; at < to; at++) {
    if (text.charCodeAt(at) === wanted.charCodeAt(next) && ++next === wanted.length) return true;
  }
  return wanted === '';
}

/** The cost of the best way to spell `wanted` from the path: a jump is cheap if it lands on the start of a word. */
function looseness(path: string, wanted: string): number {
  const spelled = path.normalize();
  const text = fold(path);
  const name = nameStart(text);
  const jump = (at: number): number => {
    const startsWord = at === 0 || '/-_. '.includes(text[at - 1]!) || spelled[at] !== text[at] || text[at] === '.';
    return (startsWord ? 1 : 4) + (at < name ? 1 : 0);
  };
  let costs: { at: number; cost: number }[] = [{ at: -2, cost: 0 }];
  for (let next = 0; next < wanted.length; next++) {
    const earlier = costs;
    costs = [];
    for (let at = text.indexOf(wanted[next]!); at >= 0; at = text.indexOf(wanted[next]!, at + 1)) {
      let cost = Infinity;
      for (const from of earlier)
        if (from.at < at) cost = Math.min(cost, from.cost + (from.at === at - 1 ? 0 : jump(at)));
      costs.push({ at, cost });
    }
  }
  return Math.min(...costs.map(({ cost }) => cost));
}
