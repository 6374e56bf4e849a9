import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Entry } from '../../model/thread.ts';
import { plainText } from '../markdown/plain-text.ts';
import { chatId, layout, loadedFrom, state, thread } from '../replica.ts';
import { STOP_REASONS } from '../transcript/entry-body.tsx';

const MAX_SPOKEN = 10_000;
const KEPT = 5;

/** Speaks each message once it is finished. The transcript itself is not live, or every chunk would be spoken. */
export function Announcer(): VNode {
  const { status, pending, startFailure } = state.value;
  const [spoken, setSpoken] = useState<{ key: number; text: string }[]>([]);
  const heard = useRef(0);
  const say = (text: string): void => {
    if (!text || !document.body.classList.contains('vscode-using-screen-reader')) return;
    setSpoken((earlier) => [...earlier.slice(-KEPT), { key: (earlier.at(-1)?.key ?? 0) + 1, text }]);
  };

  useLayoutEffect(() => {
    heard.current = finishedEntries(status === 'running');
  }, [chatId.value]);
  useLayoutEffect(() => {
    const finished = finishedEntries(status === 'running');
    const fresh = thread.entries.slice(Math.max(heard.current, loadedFrom.peek()), finished);
    heard.current = Math.min(thread.entries.length, Math.max(heard.current, finished));
    if (document.body.classList.contains('vscode-using-screen-reader')) say(fresh.map(speech).join(' ').trim());
  }, [layout.value, status]);
  useLayoutEffect(() => say(pending[0] ? `Waiting for your answer: ${pending[0]}` : ''), [pending[0]]);
  useLayoutEffect(() => say(startFailure?.title ?? ''), [startFailure?.title]);

  return (
    <div class="unseen" role="log" aria-live="polite" aria-label="Announcements">
      {spoken.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}

function finishedEntries(running: boolean): number {
  return thread.entries.length - Number(running && thread.entries.at(-1)?.kind === 'message');
}

function speech(entry: Entry): string {
  if (entry.parent !== undefined) return '';
  if (entry.kind === 'message') return plainText(entry.text.slice(0, MAX_SPOKEN));
  if (entry.kind === 'failure') return entry.failure.title;
  if (entry.kind === 'notice') return entry.title;
  return entry.kind === 'turn' ? STOP_REASONS[entry.stop] || 'Finished.' : '';
}
