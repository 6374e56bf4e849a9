import { renderNow } from '../rendering.ts';
import { thread } from '../replica.ts';
import { gapOf } from '../scroll/paged.tsx';
import { layout } from './arrangement.ts';
import { setFold } from './fold.tsx';

/** Brings a loaded entry into the DOM, through whatever holds it. */
export function drawEntry(at: number): Element | null {
  const parent = thread.entries[at]?.parent;
  if (parent !== undefined && thread.entries[parent]) {
    setFold(String(parent), true);
    drawEntry(parent);
  }
  const [first = at, ...others] = layout.value.runs.get(at) ?? [];
  if (others.length > 0) setFold(`run ${first}`, true);
  renderNow();
  for (const row of [first, at]) {
    for (const element of document.querySelectorAll('.rows > .gap')) {
      const gap = gapOf(element);
      if ((gap?.content as number[] | undefined)?.includes(row)) gap?.fill();
    }
  }
  return document.querySelector(`.entry[data-at="${at}"]`);
}
