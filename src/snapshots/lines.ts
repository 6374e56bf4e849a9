// Differences and three-way merges of text, by whole lines with their line ends.
import { diffArrays } from 'diff';

/** Lines `start` up to `end` of the old text become `lines`, which begin at `newStart` in the new text. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  lines: string[];
}

/** Past this many changed lines, a search for the smallest difference takes too long to be worth it. */
const MAX_EDITS = 3000;

export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function hunksBetween(from: string[], to: string[]): Hunk[] {
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDITS });
  if (!parts) return [oneHunk(from, to)];
  const hunks: Hunk[] = [];
  let [start, newStart] = [0, 0];
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (hunks.at(-1)?.end !== start) hunks.push({ start, end: start, newStart, lines: [] });
      if (added) hunks.at(-1)!.lines = value;
      else hunks.at(-1)!.end += value.length;
    }
    if (!added) start += value.length;
    if (!removed) newStart += value.length;
  }
  return hunks;
}

function oneHunk(from: string[], to: string[]): Hunk {
  const most = Math.min(from.length, to.length);
  let [start, tail] = [0, 0];
  while (start < most && from[start] === to[start]) start++;
  while (start + tail < most && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return { start, end: from.length - tail, newStart: start, lines: to.slice(start, to.length - tail) };
}

/** Lines `start` up to `end`, with the hunks, which lie among them in order, applied. */
export function applyHunks(lines: string[], hunks: Hunk[], start = 0, end = lines.length): string {
  let text = '';
  let at = start;
  for (const hunk of hunks) {
    text += lines.slice(at, hunk.start).join('') + hunk.lines.join('');
    at = hunk.end;
  }
  return text + lines.slice(at, end).join('');
}

export interface Labels {
  current: string;
  incoming: string;
}

export interface TextMerge {
  /** Where the two overlap, the incoming side wins. */
  text: string;
  /** The text with conflict markers, or null if nothing overlaps. */
  marked: string | null;
}

/**
 * Carries the change from `base` to `incoming` onto `current`. Git and diff3 also call it a conflict when two changes
 * only touch, which would turn an edit on the line below an agent's into a question.
 */
export function mergeText(base: string, current: string, incoming: string, labels?: Labels): TextMerge {
  const lines = splitLines(base);
  const ours = hunksBetween(lines, splitLines(current));
  const theirs = hunksBetween(lines, splitLines(incoming));
  const isOurs = new Set(ours);
  const eol = current.includes('\r\n') ? '\r\n' : '\n';
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : text + eol);
  let [text, marked, at, conflicts] = ['', '', 0, 0];
  for (const { start, end, hunks } of overlapping([...ours, ...theirs])) {
    const sides = Map.groupBy(hunks, (hunk) => isOurs.has(hunk));
    const [mine, other] = [true, false].map((key) => sides.has(key) && applyHunks(lines, sides.get(key)!, start, end));
    const between = lines.slice(at, start).join('');
    const winner = other === false ? mine || '' : other!;
    text += between + winner;
    marked += between;
    if (typeof mine === 'string' && mine !== winner) {
      conflicts++;
      marked += `<<<<<<< ${labels?.current ?? 'Current'}${eol}${ended(mine)}=======${eol}`;
      marked += `${ended(winner)}>>>>>>> ${labels?.incoming ?? 'Incoming'}${eol}`;
    } else marked += winner;
    at = end;
  }
  const rest = lines.slice(at).join('');
  return { text: text + rest, marked: conflicts > 0 ? marked + rest : null };
}

interface Group {
  start: number;
  end: number;
  hunks: Hunk[];
}

function overlapping(hunks: Hunk[]): Group[] {
  const groups: Group[] = [];
  for (const hunk of hunks.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    if (last && (hunk.start < last.end || (hunk.start === last.end && clashes(last.hunks.at(-1)!, hunk)))) {
      last.end = Math.max(last.end, hunk.end);
      last.hunks.push(hunk);
    } else groups.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
  }
  return groups;
}

/** Whether two hunks that touch cannot simply follow each other. */
function clashes(first: Hunk, second: Hunk): boolean {
  const bothInsert = first.start === second.end;
  const runsOn = first.lines.at(-1)?.endsWith('\n') === false;
  // Lines that both sides bring in here may be one change that the two differences have cut up differently.
  const added = new Set(first.lines);
  return bothInsert || runsOn || second.lines.some((line) => added.has(line));
}
