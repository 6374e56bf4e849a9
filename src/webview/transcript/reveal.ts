import { renderNow } from '../rendering.ts';
import { layout, thread } from '../replica.ts';
import { fillGaps } from '../scroll/gaps.ts';
import { borrowFold } from './fold.tsx';

/** Brings a loaded entry into the DOM, through whatever holds it. */
export function drawEntry(at: number): Element | null {
  const parent = thread.entries[at]?.parent;
  if (parent !== undefined && thread.entries[parent]) {
    borrowFold(String(parent));
    drawEntry(parent);
  }
  const [first = at, ...others] = layout.value.runs.get(at) ?? [];
  if (others.length > 0) borrowFold(`run ${first}`);
  renderNow();
  // Only pages of rows hold indexes, and a chapter holds them as `[page number, indexes]`.
  const holds = (content: unknown): boolean =>
    Array.isArray(content) && content.some((item) => item === at || item === first || holds(item?.[1]));
  fillGaps((_, { content }) => holds(content));
  return document.querySelector(`.entry[data-at="${at}"]`);
}
