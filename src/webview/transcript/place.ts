// Keeps the reader's place in a chat across switching tabs, being hidden and loading earlier entries.
import { type Place, recall, remember } from '../memory.ts';
import { chatId as shownChat, loadedFrom, loadEarlier } from '../replica.ts';
import { following } from '../scroll/follow.ts';
import { jump } from '../scroll/gaps.ts';
import { drawEntry } from './reveal.ts';

const SAVE_DELAY_MS = 100;

export function keepPlace(scroller: HTMLElement, chatId: string): () => void {
  let wanted = recall(chatId).place;
  let timer: number | undefined;
  following.value = wanted ? 'no' : 'yes';

  const restore = (): void => {
    if (!wanted || shownChat.peek() !== chatId) return;
    if (wanted.at < loadedFrom.peek()) return loadEarlier();
    const entry = drawEntry(wanted.at);
    following.value = entry ? 'no' : 'yes';
    const { offset } = wanted;
    const align = (element: Element): void => {
      const distance = topOf(element) - topOf(scroller) + offset;
      // Even a scroll by nothing would cut a smooth one short.
      if (Math.abs(distance) >= 1) scroller.scrollBy(0, distance);
    };
    if (entry) jump(() => align(entry));
    wanted = undefined;
  };

  const save = (): void => {
    timer = undefined;
    if (!wanted) remember(chatId, { place: following.peek() === 'yes' ? undefined : placeIn(scroller) });
  };
  const saveSoon = (): void => {
    if (following.peek() !== 'yes' || recall(chatId).place) timer ??= setTimeout(save, SAVE_DELAY_MS);
  };

  scroller.addEventListener('scroll', saveSoon, { passive: true });
  const unsubscribe = loadedFrom.subscribe(() => {
    // Earlier entries rearrange the rows around the reader, more than the browser's anchoring makes up for.
    if (following.peek() === 'no') wanted ??= placeIn(scroller);
    queueMicrotask(restore);
  });
  return () => {
    clearTimeout(timer);
    unsubscribe();
  };
}

/** Prefers an entry that starts in view, since the height of a long one above it is partly a guess. */
function placeIn(scroller: HTMLElement): Place | undefined {
  const { top, bottom } = scroller.getBoundingClientRect();
  const entries = [...scroller.querySelectorAll<HTMLElement>('.entry')];
  const entry =
    entries.find((candidate) => topOf(candidate) >= top && topOf(candidate) < bottom) ??
    entries.findLast((candidate) => topOf(candidate) < top);
  return entry && { at: Number(entry.dataset.at), offset: top - topOf(entry) };
}

function topOf(element: Element): number {
  return element.getBoundingClientRect().top;
}
