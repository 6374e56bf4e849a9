import { EventEmitter } from 'node:events';
import type { SessionSetup } from '../agents/session/setup.ts';
import type { Sessions } from '../agents/sessions.ts';
import { isClaimed } from '../disk/claim.ts';
import type { Thread } from '../model/thread.ts';
import type { ChatStore } from './chat-store.ts';
import { Chat } from './chat.ts';
import { GROWING, Recorder } from './recorder.ts';

export type ChatSetup = Omit<SessionSetup, 'purpose'>;

interface Events {
  created: [Chat];
  /** The chat is now stored under another id, because another window went on with the same one. */
  forked: [Chat];
  storageFailed: [error: unknown];
}

/** The chats that are open in this window, each tied to its file. */
export class OpenChats extends EventEmitter<Events> {
  private readonly recorders = new Map<Chat, Recorder>();
  /** An agent may take seconds to stop, and what it says until then is stored too. */
  private readonly closing = new Map<Recorder, Promise<void>>();

  constructor(
    private readonly sessions: Sessions,
    readonly store: ChatStore,
  ) {
    super();
  }

  all(): Chat[] {
    return [...this.recorders.keys()];
  }

  storedId(chat: Chat): string {
    return this.recorders.get(chat)?.id ?? chat.id;
  }

  findStored(id: string): Chat | undefined {
    return this.all().find((chat) => this.storedId(chat) === id);
  }

  /** `file` is the one that `setup.thread` was read from. */
  create(setup: ChatSetup, file?: { id: string; size?: number }): Chat {
    const chat = new Chat(this.sessions.open({ purpose: 'chat', ...setup }));
    const listener = {
      forked: () => this.emit('forked', chat),
      failed: (error: unknown) => this.emit('storageFailed', error),
    };
    const recorder = new Recorder(chat, this.store, listener, file?.id ?? chat.id, file?.size);
    chat.isOvertaken = () => recorder.isOvertaken;
    this.recorders.set(chat, recorder);
    this.emit('created', chat);
    return chat;
  }

  /** Opens a stored chat, without its agent. `setupFor` gets no thread if all that was stored is a draft. */
  async reopen(id: string, setupFor: (thread: Thread | undefined) => ChatSetup): Promise<Chat> {
    await this.closed(id);
    const [stored, unsent] = await Promise.all([this.store.read(id), this.store.readUnsent(id)]);
    const runsElsewhere = stored !== undefined && (await isClaimed(id));
    const open = this.findStored(id);
    if (open) return open;
    const setup = setupFor(stored?.thread);
    // After a fork, a session here still has the id of the file that it left.
    const own = { id: this.sessions.find(id) ? undefined : id, thread: stored?.thread ?? setup.thread };
    const chat = this.create({ ...setup, ...own }, { id, size: runsElsewhere ? GROWING : stored?.size });
    if (unsent) chat.unsent = unsent;
    closeUnfinishedTurn(chat, runsElsewhere);
    return chat;
  }

  async close(chat: Chat): Promise<void> {
    const recorder = this.recorders.get(chat);
    if (!recorder) return;
    this.recorders.delete(chat);
    const closing = finish(chat, recorder).finally(() => this.closing.delete(recorder));
    this.closing.set(recorder, closing);
    await closing;
  }

  /** Settles once no chat that was closed here has more to write to this file. */
  async closed(id: string): Promise<void> {
    await Promise.allSettled([...this.closing].flatMap(([recorder, closing]) => (recorder.id === id ? [closing] : [])));
  }

  async flush(): Promise<void> {
    await Promise.all([...this.recorders.values(), ...this.closing.keys()].map((recorder) => recorder.flush()));
  }
}

async function finish(chat: Chat, recorder: Recorder): Promise<void> {
  await recorder.flush();
  await chat.session.close();
  if (chat.isEmpty) chat.setUnsent({ draft: '', attachments: [], queue: [] });
  await recorder.flush();
}

function closeUnfinishedTurn({ session }: Chat, runsElsewhere: boolean): void {
  session.reducer.cancelUnfinished();
  for (const [at, entry] of session.thread.entries.entries()) {
    const wasActive = entry.kind === 'job' && (entry.status === 'running' || entry.status === 'waiting');
    if (wasActive) session.reducer.set(at, { status: 'interrupted' });
  }
  if (runsElsewhere) {
    const text = 'What it adds there does not show here. A message from here starts a chat of its own.';
    return session.notice('info', 'This chat is running in another window', text);
  }
  const last = session.thread.entries.findLast(
    ({ kind, parent }) => parent === undefined && (kind === 'user' || kind === 'turn'),
  );
  // A message that an agent replayed has no time, and no end of turn either.
  if (last?.kind !== 'user' || last.time === 0) return;
  session.notice('warning', 'This turn was interrupted', 'The window closed while it ran. Send a message to go on.');
  session.reducer.add({ kind: 'turn', stop: 'cancelled', ms: 0 });
}
