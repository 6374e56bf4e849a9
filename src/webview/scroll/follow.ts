// Keeps the end of the transcript in view until the reader scrolls away from it.
import { signal } from '@preact/signals';
import { renders } from '../rendering.ts';

/** `if-at-end` lets the next change in height happen where it is, and then looks. */
export const following = signal<'yes' | 'no' | 'if-at-end'>('yes');

/** Scroll positions are fractional on a zoomed display, while heights are rounded. */
const SLACK = 2;

export function followEnd(scroller: HTMLElement, content: HTMLElement): () => void {
  let lastTop = scroller.scrollTop;

  const observePosition = (): void => {
    const top = scroller.scrollTop;
    const atEnd = scroller.scrollHeight - scroller.clientHeight - top < SLACK;
    if (top < lastTop && !atEnd) following.value = 'no';
    else if (top > lastTop && atEnd) following.value = 'yes';
    lastTop = top;
  };

  const toEnd = (): void => {
    scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  };

  const keepUp = (): void => {
    observePosition();
    const fits = scroller.scrollHeight - scroller.clientHeight < SLACK;
    if (following.peek() !== 'yes') following.value = fits ? 'yes' : 'no';
    if (following.peek() === 'yes') toEnd();
  };

  // A smooth scroll has not moved yet when the next chunk arrives, and keeping up would cancel it.
  const letGo = (event: Event): void => {
    const inner = (event.target as Element).closest('.scroller, textarea') !== scroller;
    if (!inner && scroller.scrollTop > 0) following.value = 'no';
  };

  const listening = new AbortController();
  const options = { passive: true, signal: listening.signal };
  scroller.addEventListener('scroll', observePosition, options);
  scroller.addEventListener('wheel', (event) => event.deltaY < -Math.abs(event.deltaX) && letGo(event), options);
  scroller.addEventListener('keydown', (event) => /^(ArrowUp|PageUp|Home)$/.test(event.key) && letGo(event), options);

  // Content that shrinks pulls the position up. Seen only after more has come, that would pass for the reader.
  renders.addEventListener('before', observePosition, options);
  // Scrolling before the frame, not during it, spares the second frame that would deliver the scroll event.
  renders.addEventListener('after', () => following.peek() === 'yes' && keepUp(), options);

  // While the browser edits a draft, the box is for a moment shorter, which pulls the position up for good.
  addEventListener('beforeinput', observePosition, options);
  addEventListener('input', () => following.peek() === 'yes' && toEnd(), { ...options, capture: true });

  const resizes = new ResizeObserver(keepUp);
  resizes.observe(scroller);
  resizes.observe(content);
  const unsubscribe = following.subscribe((value) => {
    // The browser's own anchoring holds a reader's place, but would pass for the reader scrolling up.
    scroller.style.overflowAnchor = value === 'yes' ? 'none' : 'auto';
    if (value === 'yes') toEnd();
  });

  return () => {
    listening.abort();
    resizes.disconnect();
    unsubscribe();
  };
}
