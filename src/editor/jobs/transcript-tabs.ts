// Keeps a job's transcript from opening in a second tab.
import type { Thread } from '../../model/thread.ts';
import type { Parley } from '../parley.ts';

/** Only the sessions' ids, so that a closed tab's transcript is not kept. */
const shown = new Set<string>();

export function watchTranscriptTabs({ chats }: Parley): void {
  chats.on('shown', ({ readOnly, id }) => readOnly && shown.add(id));
}

/** It may be in a tab from when it ran or from an earlier click. One that has grown since gets a new tab. */
export function showStoredTranscript({ chats }: Parley, thread: Thread): unknown {
  const tabs = [...shown].flatMap((id) => chats.viewOfSession(id)?.chat ?? []);
  const open = tabs.find(({ session }) => identity(session.thread) === identity(thread));
  return open ? chats.reveal(open) : chats.showThread(thread);
}

function identity({ meta, entries }: Thread): string {
  return [meta.agent, meta.title, entries.length, entries.find((entry) => entry.kind === 'user')?.time].join();
}
