// The text in the composer. The host stores it, and opens no permission picker unasked while there is any.
import { signal } from '@preact/signals';
import { post, receive } from '../host.ts';
import { recall, remember } from '../memory.ts';
import { renderNow } from '../rendering.ts';

const TELL_DELAY_MS = 300;

export const draft = signal('');
/** Where the cursor is in the draft. */
export const caret = signal(0);

let chatId = '';
let timer: number | undefined;

export function setDraft(text: string): void {
  const turned = (text === '') !== (draft.peek() === '');
  draft.value = text;
  if (!chatId) return;
  if (turned) return tellHost();
  // The page may be hidden, and so destroyed, before the delay is over.
  remember(chatId, { draft: text });
  clearTimeout(timer);
  timer = setTimeout(tellHost, TELL_DELAY_MS);
}

/** Replaces the draft on the user's behalf, with the cursor at `cursor`. */
export function writeDraft(text: string, cursor = text.length): void {
  setDraft(text);
  caret.value = cursor;
  renderNow();
  const box = document.querySelector<HTMLTextAreaElement>('.draft');
  // If the user has gone elsewhere meanwhile, the page must not pull them back.
  if (document.hasFocus()) box?.focus();
  box?.setSelectionRange(cursor, cursor);
}

export function compose(text: string): void {
  const separator = text && /\S$/.test(draft.value) ? ' ' : '';
  writeDraft(draft.value + separator + text);
}

function tellHost(): void {
  clearTimeout(timer);
  timer = undefined;
  post({ type: 'draft', chatId, text: draft.peek() });
  remember(chatId, { draft: undefined });
}

// The answer follows any draft that is on its way, so the host can be sure that it has heard of all typing.
receive('ping', () => post({ type: 'pong' }));

receive('compose', ({ text }) => compose(text));

receive('snapshot', (snapshot) => {
  if (snapshot.chatId === chatId) return;
  if (timer !== undefined) tellHost();
  const typedEarly = chatId ? '' : draft.value;
  chatId = snapshot.chatId;
  draft.value = (recall(chatId).draft ?? snapshot.draft) + typedEarly;
  if (draft.value === snapshot.draft) remember(chatId, { draft: undefined });
  else tellHost();
});
