// The pages that are not drawn, for whatever must reach into them: find, copy and jumps.
import { renderNow } from '../rendering.ts';
import { NEAR } from './viewport.ts';

export interface Gap {
  content: unknown;
  text(): string;
  /** Has the page drawn by the next render. */
  fill(): void;
}

const gaps = new WeakMap<Element, () => Gap>();

export function registerGap(element: Element, describe: () => Gap): void {
  gaps.set(element, describe);
}

export function gapOf(element: Element): Gap | undefined {
  return element.classList.contains('gap') ? gaps.get(element)?.() : undefined;
}

/** Draws the wanted pages, and then the wanted ones within those. `prepare` runs before each round. */
export function fillGaps(wanted: (element: Element, gap: Gap) => boolean, prepare?: () => void): void {
  prepare?.();
  const found = [...document.querySelectorAll('.gap')].flatMap((element) => {
    const gap = gapOf(element);
    return gap && wanted(element, gap) ? gap : [];
  });
  for (const gap of found) gap.fill();
  if (found.length === 0) return;
  renderNow();
  fillGaps(wanted, prepare);
}

/** Scrolls with `align`, and again after drawing the pages that come near, whose heights were only guesses. */
export function jump(align: () => void): void {
  fillGaps((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    const frame = (element.closest('.scroller') as Element).getBoundingClientRect();
    return bottom > frame.top - NEAR && top < frame.bottom + NEAR;
  }, align);
}

/** Draws every page that the selection spans, so that a copy of it lacks nothing. */
export function fillSelection(): void {
  fillGaps(isSelected);
}

export function isSelected(element: Element): boolean {
  const selection = getSelection();
  return selection?.isCollapsed === false && selection.getRangeAt(0).intersectsNode(element);
}
