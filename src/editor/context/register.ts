import type { Chat } from '../../chats/chat.ts';
import type { Attachment } from '../../model/thread.ts';
import { keepingFocus } from '../chat/keep-focus.ts';
import { command, reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import type { Mentions } from './mentions.ts';
import type * as service from './service.ts';

type Service = typeof service & { mentions: Mentions };

export function registerContext(parley: Parley): void {
  const { chats, context, log } = parley;
  let loaded: Promise<Service> | undefined;
  const load = (): Promise<Service> =>
    (loaded ??= import('./service.ts').then((module) => ({ ...module, mentions: module.start(parley) })));
  const attachTo = (chat: Chat, make: (service: Service) => Promise<Attachment>): Promise<void> =>
    chat.attaching(() => load().then(async (service) => service.attach(chat, await make(service))));

  // The files are listed while the user thinks of what to say.
  chats.once('shown', () => void reporting(log, async () => (await load()).mentions.paths.refresh()));
  chats.on('created', (chat) =>
    chat.on('sending', () => {
      if (chat.unsent.attachments.length === 0) return;
      void reporting(log, () => chat.attaching(async () => (await load()).refreshFiles(chat)));
    }),
  );

  chats.onAction('mention', async (chat, { query }, view) => (await load()).mentions.complete(chat, query, view));
  chats.onAction('attach', (chat, { key }) => attachTo(chat, ({ mentions }) => mentions.attachment(chat, key)));
  chats.onAction('attachData', (chat, pasted) =>
    attachTo(chat, ({ pastedAttachment }) => pastedAttachment(context.globalStorageUri.fsPath, chat.id, pasted)),
  );
  chats.onAction('attachUris', (chat, { uris }) =>
    chat.attaching(() => load().then(({ attachFiles, droppedUri }) => attachFiles(parley, chat, uris.map(droppedUri)))),
  );
  chats.onAction('pickAttachment', async (chat) => {
    const { pickAttachment, mentions } = await load();
    await keepingFocus(chats, () => pickAttachment(parley, mentions, chat));
  });
  chats.onAction('insertCode', async (_, { text }) => (await load()).insertCode(text));
  chats.onAction('follow', async (chat, { following }) => (await load()).follow(parley, chat, following));

  command(parley, 'parley.addToChat', async (target?: unknown, selected?: unknown) =>
    (await load()).addToChat(parley, target, selected),
  );
  command(parley, 'parley.addTerminalSelectionToChat', async () => (await load()).addTerminalSelection(parley));
}
