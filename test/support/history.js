import path from 'node:path';
import { ChatStore } from '../../src/chats/chat-store.ts';
import { History } from '../../src/chats/history.ts';
import { OpenChats } from '../../src/chats/open-chats.ts';
import { OwnSessions } from '../../src/chats/own-sessions.ts';
import { emptyThread } from '../../src/model/thread.ts';
import { tempFolder } from './folders.js';

/** History as the extension wires it, over `sessions`. `listed(folder)` loads it and waits for the agents. */
export function testHistory(sessions, storage = tempFolder()) {
  const chats = new OpenChats(sessions, new ChatStore(path.join(storage, 'chats')));
  const own = new OwnSessions(storage);
  sessions.on('opened', (session) => own.watch(session));
  const errand = { sessions, launcher: sessions.host.launcher };
  const history = new History(chats, own, errand);
  async function listed(folder, patienceMs = 100_000) {
    await history.load([folder]);
    await history.askAgents(new AbortController().signal, patienceMs);
    return history.all;
  }
  return { chats, history, errand, listed };
}

/** A chat in which the user and the agent say `texts` in turn. */
export function threadOf({ texts = [], ...meta }) {
  const entries = texts.map((text, n) =>
    n % 2 ? { kind: 'message', text } : { kind: 'user', text, attachments: [], time: 0 },
  );
  return { meta: { ...emptyThread('fake', '/').meta, ...meta }, entries };
}

export async function storeChat(store, id, { updated, ...fields }) {
  const thread = threadOf({ title: id, ...fields });
  await store.create(id, thread);
  return store.summarize(id, thread, updated);
}
