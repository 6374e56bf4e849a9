// Tells the host where the user's attention is.
import { post, receive } from './host.ts';
import { following } from './scroll/follow.ts';

/**
 * The host opens a permission picker unasked only while the chat has focus and its draft is empty. Typing in any
 * box but the composer is not in the draft, so it counts as focus being elsewhere.
 */
export function reportFocus(): void {
  let reported: boolean | undefined;
  const report = (): void => {
    const typingElsewhere = document.activeElement?.matches('input, textarea:not(.draft)') ?? false;
    const focused = document.hasFocus() && !typingElsewhere;
    if (focused !== reported) post({ type: 'focus', focused });
    reported = focused;
  };
  addEventListener('focus', report, { capture: true });
  // The next element has focus only once the blur is over.
  addEventListener('blur', () => setTimeout(report), { capture: true });
  report();
}

/** While nobody reads back, the host may skip a flood of entries and send only the last of them. */
export function reportReading(): void {
  let reported = false;
  const report = (): void => {
    const reading = following.peek() !== 'yes' || getSelection()?.isCollapsed === false;
    if (reading !== reported) post({ type: 'reading', reading });
    reported = reading;
  };
  following.subscribe(report);
  document.addEventListener('selectionchange', report);
  receive('snapshot', () => {
    reported = false;
    report();
  });
}
