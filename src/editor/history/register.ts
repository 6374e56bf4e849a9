import type { Conversation } from '../../agents/acp/conversation.ts';
import type { Chat } from '../../chats/chat.ts';
import type { History, Past } from '../../chats/history.ts';
import { OwnSessions } from '../../chats/own-sessions.ts';
import { messageOf } from '../../model/failure.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import type * as service from './service.ts';

type Service = typeof service & { history: History };

export function registerHistory(parley: Parley): void {
  const { chats, sessions, context } = parley;
  const own = new OwnSessions(context.globalStorageUri.fsPath);
  sessions.on('opened', (session) => own.watch(session));
  chats.on('created', (chat) => shareTitle(parley, chat));

  let loaded: Promise<Service> | undefined;
  const load = (): Promise<Service> =>
    (loaded ??= import('./service.ts').then((module) => ({
      ...module,
      history: new module.History(chats.open, own, parley),
    })));
  const withCurrent = (id: string, run: (service: Service, past: Past) => Promise<void>): void =>
    command(parley, id, async () => {
      const service = await load();
      await run(service, service.pastOf(parley, await chats.currentOrNew()));
    });

  command(parley, 'parley.history', async () => {
    const [{ showHistory, history }] = await Promise.all([load(), chats.restore()]);
    await showHistory(parley, history);
  });
  withCurrent('parley.renameChat', ({ renamePast, history }, past) => renamePast(history, past));
  withCurrent('parley.deleteChat', ({ deletePast, history }, past) => deletePast(parley, history, past));
  withCurrent('parley.exportChat', ({ exportPast }, past) => exportPast(parley, past));
}

/** Gives the agent the title that the user chose, now or when it is next open, so that its own list agrees. */
function shareTitle({ log }: Parley, { session }: Chat): void {
  let told: { conversation?: Conversation; title?: string } = {};
  const tell = (): void => {
    const { conversation } = session;
    const { title, renamed, sessionId } = session.thread.meta;
    // An agent has nothing to name until it has stored the first turn.
    if (!conversation || !renamed || !sessionId || (told.conversation === conversation && told.title === title)) return;
    told = { conversation, title };
    conversation
      .rename(title)
      .catch((error: unknown) => log.warn(`The agent did not take the title: ${messageOf(error)}`));
  };
  session.on('state', tell).on('patch', (patch) => patch.op === 'meta' && patch.fields.renamed && tell());
}
