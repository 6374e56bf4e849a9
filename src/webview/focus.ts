import { post } from './host.ts';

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
