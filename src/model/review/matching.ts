// Tells whether two findings are the same defect: between the agents of a panel, and between one review and the next.
import type { Finding } from './report.ts';
import { SEVERITIES } from './report.ts';

/** Reviewers often point at neighbouring lines of one defect. */
const NEARBY_LINES = 3;
/** The share of words that two findings need in common. The less their places agree, the more their words must. */
const NEEDED = { overlapping: 0.3, nearby: 0.5, unplaced: 0.75 };
/** Of the findings in one file, each is compared with this many: those around it. All pairs would take the square. */
const MAX_COMPARED = 40;
const FILLER = new Set(
  'the and for that this with when not are but from into than then its has have can will would which does any all was'.split(
    ' ',
  ),
);

const vocabularies = new WeakMap<Finding, { title: Set<string>; all: Set<string> }>();

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_]{3,}|\p{N}+/gu) ?? [];
  return new Set(
    words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, '')),
  );
}

function vocabularyOf(finding: Finding): { title: Set<string>; all: Set<string> } {
  const known = vocabularies.get(finding) ?? {
    title: wordsOf(finding.title),
    all: wordsOf(`${finding.title} ${finding.body}`),
  };
  vocabularies.set(finding, known);
  return known;
}

function overlap(a: Set<string>, b: Set<string>): number {
  let common = 0;
  for (const word of a) if (b.has(word)) common++;
  return common && (2 * common) / (a.size + b.size);
}

/** Above 0 for the same defect, and higher the surer that is. */
function likeness(a: Finding, b: Finding, strictness: number): number {
  const gap =
    a.location && b.location ? Math.max(a.location.line - b.location.endLine, b.location.line - a.location.endLine) : 0;
  if (gap > NEARBY_LINES) return 0;
  const needed = a.location ? (gap > 0 ? NEEDED.nearby : NEEDED.overlapping) : NEEDED.unplaced;
  const [first, second] = [vocabularyOf(a), vocabularyOf(b)];
  const share = a.title === b.title ? 1 : Math.max(overlap(first.title, second.title), overlap(first.all, second.all));
  return share >= Math.max(needed, strictness) ? share + (gap > 0 ? 0 : 1) : 0;
}

/** The words break ties, so that a finding is next to its exact repeat however many share its line. */
function inReadingOrder(a: Finding, b: Finding): number {
  const compare = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return (a.location?.line ?? 0) - (b.location?.line ?? 0) || compare(a.title, b.title) || compare(a.body, b.body);
}

/** Each finding, with those of `others` that it may be the same as. */
function* neighbours(findings: Finding[], others: Finding[]): Generator<[Finding, Finding[]]> {
  const placeOf = ({ location, claimed }: Finding): string => (location ? `in ${location.file}` : `at ${claimed}`);
  const byPlace = Map.groupBy(others, placeOf);
  for (const [place, own] of Map.groupBy(findings, placeOf)) {
    const theirs = byPlace.get(place)?.sort(inReadingOrder) ?? [];
    let start = 0;
    for (const finding of own.sort(inReadingOrder)) {
      while (start + MAX_COMPARED < theirs.length && inReadingOrder(theirs[start + MAX_COMPARED / 2]!, finding) < 0) {
        start++;
      }
      yield [finding, theirs.slice(start, start + MAX_COMPARED)];
    }
  }
}

/** Pairs findings one to one, best matches first. `strictness` is the least share of words that a pair must have. */
export function pairUp(findings: Finding[], others: Finding[], strictness = 0): Map<Finding, Finding> {
  const candidates: { finding: Finding; other: Finding; score: number }[] = [];
  for (const [finding, around] of neighbours(findings, others)) {
    for (const other of around) {
      const score = likeness(finding, other, strictness);
      if (score > 0) candidates.push({ finding, other, score });
    }
  }
  const pairs = new Map<Finding, Finding>();
  const taken = new Set<Finding>();
  for (const { finding, other } of candidates.sort((a, b) => b.score - a.score)) {
    if (pairs.has(finding) || taken.has(other)) continue;
    pairs.set(finding, other);
    taken.add(other);
  }
  return pairs;
}

/** Merges the findings of several agents. A merged finding keeps each agent's words, so a wrong match loses nothing. */
export function mergeFindings(findings: Finding[]): Finding[] {
  let merged: Finding[] = [];
  for (const own of Map.groupBy(findings, ({ agent }) => agent).values()) {
    // Two passes of one agent can both stray to the same line.
    const distinct = [
      ...new Map(own.map((f) => [JSON.stringify([f.location, f.claimed, f.title, f.body]), f])).values(),
    ];
    const pairs = pairUp(merged, distinct);
    const matched = new Set(pairs.values());
    merged = merged.map((finding) => join(finding, pairs.get(finding))).concat(distinct.filter((f) => !matched.has(f)));
  }
  return merged;
}

function join(first: Finding, second: Finding | undefined): Finding {
  if (!second) return first;
  // A suggestion fits only its own lines, so the finding that has one leads.
  const [lead, other] =
    first.suggestion === undefined && second.suggestion !== undefined ? [second, first] : [first, second];
  return {
    ...lead,
    severity: SEVERITIES.find((severity) => severity === first.severity || severity === second.severity)!,
    opinions: [
      ...first.opinions,
      { agent: other.agent, stance: 'found', text: `${other.title}\n\n${other.body}`.trim() },
    ],
  };
}
