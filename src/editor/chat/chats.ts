import { EventEmitter } from 'node:events';
import path from 'node:path';
import * as vscode from 'vscode';
import { Session } from '../../agents/session/session.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { ChatStore } from '../../chats/chat-store.ts';
import { Chat } from '../../chats/chat.ts';
import { OpenChats } from '../../chats/open-chats.ts';
import type { ChatAction } from '../../model/messages.ts';
import type { Thread } from '../../model/thread.ts';
import { reporting } from '../commands.ts';
import { newChatSetup, storedChatSetup, type Folders } from './chat-setup.ts';
import { stateOf } from './chat-state.ts';
import { ChatView } from './chat-view.ts';
import { Layout } from './layout.ts';

export const SIDEBAR = 'parley.chat';
export const TAB = 'parley.chatTab';

type ActionOf<Type> = ChatAction & { type: Type };
type Handler<Type> = (chat: Chat, action: ActionOf<Type>, view: ChatView) => unknown;

interface Events {
  created: [Chat];
  /** The chat has come into sight. */
  shown: [Chat];
  changed: [];
}

/** Which chat is shown where. */
export class Chats extends EventEmitter<Events> {
  readonly open: OpenChats;
  sidebar?: ChatView;
  /** The chat that the user was at last. */
  current?: Chat;

  private readonly tabs = new Map<Chat, ChatView>();
  private readonly handlers = new Map<string, Handler<never>>();
  private readonly layout: Layout;
  private inSidebar?: Chat;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly sessions: Sessions,
  ) {
    super();
    this.open = new OpenChats(sessions, new ChatStore(path.join(context.globalStorageUri.fsPath, 'chats')));
    this.layout = new Layout(context, log, this.open);
    this.open.on('created', (chat) => this.adopt(chat)).on('forked', () => this.saveLayout());
  }

  all(): Chat[] {
    return this.open.all();
  }

  create({ agent, place }: { agent?: string; place?: Folders } = {}): Chat {
    return this.open.create(newChatSetup(this.context, agent, place));
  }

  reopen(id: string): Promise<Chat> {
    return this.open.reopen(id, (thread) => (thread ? storedChatSetup(thread) : newChatSetup(this.context)));
  }

  /** The chat that a command is about, which is opened if there is none. */
  async currentOrNew(): Promise<Chat> {
    return this.current ?? (await this.sidebarChat());
  }

  onAction<Type extends ChatAction['type']>(type: Type, handler: Handler<Type>): void {
    this.handlers.set(type, handler);
  }

  viewOf(chat: Chat): ChatView | undefined {
    return this.tabs.get(chat) ?? (this.sidebar?.chat === chat ? this.sidebar : undefined);
  }

  isVisible(chat: Chat): boolean {
    return this.viewOf(chat)?.host.visible ?? false;
  }

  viewOfSession(id: string): ChatView | undefined {
    return [this.sidebar, ...this.tabs.values()].find((view) => view?.chat?.id === id);
  }

  async reveal(chat: Chat): Promise<void> {
    await this.layout.restore();
    const tab = this.tabs.get(chat);
    if (tab && 'reveal' in tab.host) tab.host.reveal();
    else {
      this.putInSidebar(chat);
      await vscode.commands.executeCommand(`${SIDEBAR}.focus`);
    }
    if (!chat.readOnly) this.current = chat;
    this.viewOf(chat)?.focusComposer();
  }

  /** Puts `chat` where `old` is shown. */
  async replace(old: Chat, chat: Chat): Promise<void> {
    const tab = this.tabs.get(old);
    if (tab) {
      this.tabs.delete(old);
      this.tabs.set(chat, tab);
      tab.show(chat);
      this.cameIntoSight(chat);
    }
    await this.reveal(chat);
    if (old.isEmpty) await this.close(old);
  }

  async close(chat: Chat): Promise<void> {
    const closing = this.open.close(chat);
    const { host } = this.tabs.get(chat) ?? {};
    if (host && 'dispose' in host) host.dispose();
    if (this.current === chat) this.current = undefined;
    if (this.inSidebar === chat) await this.refillSidebar();
    this.changed();
    this.saveLayout();
    await closing;
  }

  /** A job's live transcript, in a tab. */
  async showSession(session: Session): Promise<void> {
    const known = [...this.all(), ...this.tabs.keys()].find((chat) => chat.session === session);
    if (known) await this.reveal(known);
    else this.showInTab(new Chat(session, true));
  }

  showThread(thread: Thread): void {
    const { agent, cwd } = thread.meta;
    const session = new Session({ purpose: 'job', agent, cwd, thread: structuredClone(thread) }, this.sessions);
    session.reducer.cancelUnfinished();
    this.showInTab(new Chat(session, true));
  }

  /** `panel` is one that the editor has brought back after a reload. */
  showInTab(
    chat: Chat,
    panel = vscode.window.createWebviewPanel(TAB, chat.session.title, vscode.ViewColumn.Active),
  ): void {
    const view = this.mount(panel);
    const changed = (): void => this.changed();
    if (chat.readOnly) chat.session.on('state', changed);
    panel.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'media', 'icon.png');
    panel.onDidChangeViewState(() => view.chat && panel.visible && this.cameIntoSight(view.chat));
    panel.onDidDispose(() => {
      chat.session.off('state', changed);
      if (!view.chat) return;
      this.tabs.delete(view.chat);
      // Closing a tab must not lose a running turn or a draft: the chat goes back to the sidebar's list.
      if (view.chat.session.inTurn || view.chat.unsent.draft) this.changed();
      else void this.close(view.chat);
    });
    this.tabs.set(chat, view);
    view.show(chat);
    view.focusComposer();
    if (this.inSidebar === chat) void this.refillSidebar();
    if (!chat.readOnly) this.current = chat;
    this.cameIntoSight(chat);
  }

  async mountSidebar(host: vscode.WebviewView): Promise<void> {
    const view = (this.sidebar = this.mount(host));
    host.onDidChangeVisibility(() => view.chat && host.visible && this.cameIntoSight(view.chat));
    host.onDidDispose(() => (this.sidebar = undefined));
    this.putInSidebar(await this.sidebarChat());
    view.focusComposer();
  }

  /** The chats from before a reload, opened once. */
  restore(): Promise<unknown> {
    return this.layout.restore();
  }

  changed(): void {
    for (const view of [this.sidebar, ...this.tabs.values()]) view?.refresh();
    this.emit('changed');
  }

  private async sidebarChat(): Promise<Chat> {
    const restored = await this.layout.restore();
    const candidates = this.sidebarChats();
    this.inSidebar ??= candidates.find((chat) => chat === restored) ?? candidates.at(-1) ?? this.create();
    return this.inSidebar;
  }

  private sidebarChats(): Chat[] {
    return this.all().filter((chat) => !this.tabs.has(chat));
  }

  private async refillSidebar(): Promise<void> {
    this.inSidebar = undefined;
    if (this.sidebar) this.putInSidebar(await this.sidebarChat());
  }

  private putInSidebar(chat: Chat): void {
    if (this.current === this.inSidebar || !this.current) this.current = chat;
    this.inSidebar = chat;
    this.sidebar?.show(chat);
    if (this.sidebar?.host.visible) this.cameIntoSight(chat);
    this.saveLayout();
  }

  private cameIntoSight(chat: Chat): void {
    chat.update({ unread: false });
    this.emit('shown', chat);
    this.changed();
  }

  private adopt(chat: Chat): void {
    chat.on('state', () => this.changed());
    chat.session.on('state', () => this.changed());
    chat.session.on('patch', (patch) => patch.op === 'meta' && 'title' in patch.fields && this.changed());
    this.emit('created', chat);
    this.saveLayout();
  }

  private saveLayout(): void {
    this.layout.save(this.inSidebar);
  }

  private mount(host: ChatView['host']): ChatView {
    const view: ChatView = new ChatView(host, {
      extensionUri: this.context.extensionUri,
      stateOf: (chat) => stateOf(chat, view === this.sidebar ? this.sidebarChats() : [], this.sessions),
      act: (chat, action) =>
        void reporting(this.log, () => this.handlers.get(action.type)?.(chat, action as never, view)),
      setDraft: (chatId, draft) =>
        this.all()
          .find(({ id }) => id === chatId)
          ?.setUnsent({ draft }),
      focused: ({ chat }) => {
        if (chat && !chat.readOnly) this.current = chat;
      },
    });
    host.onDidDispose(() => view.dispose());
    return view;
  }
}
