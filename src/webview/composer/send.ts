// A tab outlives an extension host that has crashed, and is not told. Its messages must not vanish.
import { post, receive } from '../host.ts';
import { following } from '../scroll/follow.ts';
import { draft, writeDraft } from './draft.ts';
import { refusal } from './transfer.ts';

const PATIENCE_MS = 5000;

const awaited: { text: string; timer: number; wasGivenBack?: boolean }[] = [];

export function send(steer: boolean): void {
  const text = draft.value;
  if (text.trim() === '') return;
  post(steer ? { type: 'send', text, steer } : { type: 'send', text });
  writeDraft('');
  refusal.value = '';
  following.value = 'yes';

  const message: (typeof awaited)[number] = {
    text,
    timer: setTimeout(() => {
      message.wasGivenBack = true;
      writeDraft(text + draft.value);
      refusal.value = 'Parley does not answer. If that lasts, copy your text and reload the window.';
    }, PATIENCE_MS),
  };
  awaited.push(message);
}

receive('received', () => {
  const { text = '', timer, wasGivenBack } = awaited.shift() ?? {};
  clearTimeout(timer);
  if (!wasGivenBack) return;
  // It was only slow.
  refusal.value = '';
  if (draft.value.startsWith(text)) writeDraft(draft.value.slice(text.length));
});
