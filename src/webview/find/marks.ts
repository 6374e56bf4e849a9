// Finds matches in the DOM and paints them, without changing it.
import { renderNow } from '../rendering.ts';
import { following } from '../scroll/follow.ts';
import { type Gap, gapOf, jump } from '../scroll/gaps.ts';
import { borrowFold, returnFolds } from '../transcript/fold.tsx';
import { drawEntry } from '../transcript/reveal.ts';
import { countMatches, type Match } from './search.ts';

/** The page's own words, and entries within the entry, are not part of its text. */
const NOT_TEXT = '.aside, .gist, .actions, .rows';
const INLINE = 'span:not(.title), a, code, strong, em, del:not(.diff-line)';

/** A match that is drawn, or a gap with the number of matches that it hides. */
type Hit = Range | { gap: Gap; matches: number };

export function showMatch(match: Match, pattern: RegExp): void {
  returnFolds();
  borrowFold(String(match.at));
  const entry = drawEntry(match.at);
  if (!entry) return;
  let hit = nthHit(entry, match.nth, pattern);
  for (; hit && !(hit instanceof Range); hit = nthHit(entry, match.nth, pattern)) {
    hit.gap.fill();
    renderNow();
  }
  following.value = 'no';
  const range = hit;
  jump(() => (range ? scrollTo(range) : entry.scrollIntoView({ block: 'center' })));
  paint(pattern, match);
}

export function paint(pattern: RegExp, current: Match | undefined): void {
  const [all, one] = [new Highlight(), new Highlight()];
  for (const entry of document.querySelectorAll<HTMLElement>('.entry')) {
    for (const hit of hitsIn(entry, pattern, false)) if (hit instanceof Range) all.add(hit);
    const hit = current && Number(entry.dataset.at) === current.at && nthHit(entry, current.nth, pattern);
    if (hit instanceof Range) one.add(hit);
  }
  CSS.highlights.set('match', all).set('current-match', one);
}

export function clearMarks(): void {
  CSS.highlights.clear();
}

function nthHit(entry: Element, nth: number, pattern: RegExp): Hit | undefined {
  let left = nth;
  let last: Hit | undefined;
  for (last of hitsIn(entry, pattern, true)) {
    left -= last instanceof Range ? 1 : last.matches;
    if (left < 0) break;
  }
  return last;
}

function hitsIn(entry: Element, pattern: RegExp, withGaps: boolean): Hit[] {
  const hits: Hit[] = [];
  let line: Text[] = [];
  const endLine = (): void => {
    hits.push(...rangesIn(line, pattern));
    line = [];
  };
  const visit = (node: Node): void => {
    if (node instanceof Text) line.push(node);
    if (!(node instanceof Element) || node.matches(NOT_TEXT)) return;
    const isBlock = !node.matches(INLINE);
    if (isBlock) endLine();
    const gap = withGaps ? gapOf(node) : undefined;
    const matches = gap ? countMatches(gap.text(), pattern) : 0;
    if (gap && matches > 0) hits.push({ gap, matches });
    node.childNodes.forEach(visit);
    if (isBlock) endLine();
  };
  visit(entry);
  return hits;
}

function rangesIn(nodes: Text[], pattern: RegExp): Range[] {
  let [index, passed] = [0, 0];
  const pointAt = (offset: number, slack: number): [Text, number] => {
    while (offset + slack > passed + (nodes[index] as Text).length) passed += (nodes[index++] as Text).length;
    return [nodes[index] as Text, offset - passed];
  };
  const text = nodes.map(({ data }) => data).join('');
  return [...text.matchAll(pattern)].map((match) => {
    const range = new Range();
    range.setStart(...pointAt(match.index, 1));
    range.setEnd(...pointAt(match.index + match[0].length, 0));
    return range;
  });
}

/** Centres the range in each box that scrolls it and does not show it yet, from the inside out. */
function scrollTo(range: Range): void {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (!box.matches('.scroller, .code, .table')) continue;
    const [target, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (target.top < frame.top || target.bottom > frame.bottom)
      box.scrollTop += target.top - frame.top - frame.height / 2;
    if (target.left < frame.left || target.right > frame.right)
      box.scrollLeft += target.left - frame.left - frame.width / 2;
  }
}
