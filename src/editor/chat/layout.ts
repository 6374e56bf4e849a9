import type { Chat } from '../../chats/chat.ts';
import type { OpenChats } from '../../chats/open-chats.ts';
import { reporting } from '../commands.ts';
import { newChatSetup, storedChatSetup, type ChatHome } from './chat-setup.ts';

const KEY = 'layout.1';

interface Saved {
  chats: { id: string; agent: string }[];
  sidebar?: string;
}

/** Remembers which chats this workspace had open, to bring them back after a reload or a crash. */
export class Layout {
  private restoring?: Promise<Chat | undefined>;
  private restored = false;

  constructor(
    private readonly home: ChatHome,
    private readonly open: OpenChats,
  ) {}

  /** Gives the chat that was in the sidebar. */
  restore(): Promise<Chat | undefined> {
    return (this.restoring ??= this.reopenAll());
  }

  save(inSidebar: Chat | undefined): void {
    if (!this.restored) return;
    const chats = this.open.all().map((chat) => ({ id: this.open.storedId(chat), agent: chat.session.agent }));
    void this.home.context.workspaceState.update(KEY, {
      chats,
      sidebar: inSidebar && this.open.storedId(inSidebar),
    } satisfies Saved);
  }

  private async reopenAll(): Promise<Chat | undefined> {
    const saved = this.home.context.workspaceState.get<Saved>(KEY, { chats: [] });
    for (const { id, agent } of saved.chats) {
      const chat = await reporting(this.home.log, () =>
        this.open.reopen(id, (thread) => (thread ? storedChatSetup(thread) : newChatSetup(this.home, agent))),
      );
      // A blank one is better made anew, with today's default agent.
      if (chat?.isEmpty && !chat.hasUnsent) await this.open.close(chat);
    }
    this.restored = true;
    return this.open.findStored(saved.sidebar ?? '');
  }
}
