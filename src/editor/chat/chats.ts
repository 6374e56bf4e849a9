import { EventEmitter } from 'node:events';
import path from 'node:path';
import * as vscode from 'vscode';
import { Session } from '../../agents/session/session.ts';
import { ChatStore } from '../../chats/chat-store.ts';
import { Chat } from '../../chats/chat.ts';
import { OpenChats } from '../../chats/open-chats.ts';
import { recentPrompts } from '../../chats/prompts.ts';
import type { ChatAction } from '../../model/messages.ts';
import type { Thread } from '../../model/thread.ts';
import { newChatSetup, storedChatSetup, type ChatHome, type Folders } from './chat-setup.ts';
import { stateOf } from './chat-state.ts';
import { ChatTabs } from './chat-tabs.ts';
import type { ChatView } from './chat-view.ts';
import { ChatViews, type Handler } from './chat-views.ts';
import { Layout } from './layout.ts';

export const SIDEBAR = 'parley.chat';

interface Events {
  created: [Chat];
  /** A page has been given the chat. Work that can wait starts now, so that it is not in the way of the first paint. */
  shown: [Chat];
  changed: [];
}

/** Which chat is shown where. */
export class Chats extends EventEmitter<Events> {
  readonly open: OpenChats;
  sidebar?: ChatView;
  /** The chat that the user was at last. */
  current?: Chat;

  private readonly tabs: ChatTabs;
  private readonly views: ChatViews;
  private readonly layout: Layout;
  private inSidebar?: Chat;

  constructor(private readonly home: ChatHome) {
    super();
    const { context, sessions, log } = home;
    this.open = new OpenChats(sessions, new ChatStore(path.join(context.globalStorageUri.fsPath, 'chats')));
    this.views = new ChatViews(log, {
      extensionUri: context.extensionUri,
      stateOf: (chat, view) => stateOf(chat, view === this.sidebar ? this.sidebarChats() : [], sessions),
      promptsBeside: (chat) => recentPrompts(this.all().filter((other) => other !== chat)),
      setDraft: (id, draft) => this.find(id)?.setUnsent({ draft }),
      focusChanged: ({ chat, focused }) => focused && chat && this.setCurrent(chat),
      shown: (chat) => this.cameIntoSight(chat),
    });
    this.tabs = new ChatTabs({
      extensionUri: context.extensionUri,
      mount: (panel) => this.views.mount(panel),
      activated: (chat) => this.setCurrent(chat),
      closed: (chat) => this.tabClosed(chat),
    });
    this.layout = new Layout(home, this.open);
    this.open.on('created', (chat) => this.adopt(chat)).on('forked', () => this.saveLayout());
  }

  all(): Chat[] {
    return this.open.all();
  }

  find(id: string): Chat | undefined {
    return this.all().find((chat) => chat.id === id);
  }

  create({ agent, place }: { agent?: string; place?: Folders } = {}): Chat {
    return this.open.create(newChatSetup(this.home, agent, place));
  }

  reopen(id: string): Promise<Chat> {
    return this.open.reopen(id, (thread) => (thread ? storedChatSetup(thread) : newChatSetup(this.home)));
  }

  /** The chat that a command is about, which is opened if there is none. */
  async currentOrNew(): Promise<Chat> {
    return this.current ?? (await this.sidebarChat());
  }

  onAction<Type extends ChatAction['type']>(type: Type, handler: Handler<Type>): void {
    this.views.onAction(type, handler);
  }

  viewOf(chat: Chat): ChatView | undefined {
    return this.viewOfSession(chat.id);
  }

  viewOfSession(id: string): ChatView | undefined {
    return this.views.showing(id);
  }

  isInTab(chat: Chat): boolean {
    return this.tabs.of(chat) !== undefined;
  }

  isVisible(chat: Chat): boolean {
    return this.viewOf(chat)?.host.visible ?? false;
  }

  async reveal(chat: Chat): Promise<void> {
    await this.restore();
    const tab = this.tabs.of(chat);
    if (tab) tab.panel.reveal();
    else this.putInSidebar(chat);
    this.setCurrent(chat);
    if (!tab) await vscode.commands.executeCommand(`${SIDEBAR}.focus`);
    this.viewOf(chat)?.focusComposer();
  }

  /** For a chat that has just been opened, to which blank ones give way. */
  async revealNew(chat: Chat): Promise<void> {
    await this.reveal(chat);
    const blanks = this.sidebarChats().filter((other) => other.isBlank && other !== this.inSidebar);
    await Promise.all(blanks.map((blank) => this.close(blank)));
  }

  /** Puts `chat` where `old` is shown. */
  async replace(old: Chat, chat: Chat): Promise<void> {
    this.tabs.of(old)?.view.show(chat);
    await this.reveal(chat);
    if (old.isEmpty) await this.close(old);
  }

  async close(chat: Chat): Promise<void> {
    const closing = this.open.close(chat);
    this.tabs.of(chat)?.panel.dispose();
    if (this.inSidebar === chat) await this.refillSidebar();
    if (this.current === chat) this.setCurrent(this.inSidebar);
    this.changed();
    this.saveLayout();
    await closing;
  }

  /** A job's live transcript, in a tab. */
  async showSession(session: Session): Promise<void> {
    const known = this.all().find((chat) => chat.session === session) ?? this.viewOfSession(session.id)?.chat;
    if (known) return this.reveal(known);
    this.showInTab(new Chat(session.on('state', this.changed), true));
  }

  showThread(thread: Thread): void {
    const { agent, cwd } = thread.meta;
    const session = new Session({ purpose: 'job', agent, cwd, thread: structuredClone(thread) }, this.home.sessions);
    session.reducer.cancelUnfinished();
    this.showInTab(new Chat(session, true));
  }

  /** `panel` is one that the editor has brought back after a reload. */
  showInTab(chat: Chat, panel?: vscode.WebviewPanel): void {
    this.tabs.open(chat, panel);
    if (this.inSidebar === chat) void this.refillSidebar();
    this.setCurrent(chat);
    this.changed();
  }

  async mountSidebar(host: vscode.WebviewView): Promise<void> {
    const view = (this.sidebar = this.views.mount(host));
    host.onDidDispose(() => this.sidebar === view && (this.sidebar = undefined));
    this.putInSidebar(await this.sidebarChat());
  }

  /** The chats from before a reload, opened once. */
  restore(): Promise<unknown> {
    return this.layout.restore();
  }

  readonly changed = (): void => {
    this.views.refresh();
    this.tabs.retitle();
    this.emit('changed');
  };

  private setCurrent(chat: Chat | undefined): void {
    if (chat?.readOnly) return;
    this.current = chat;
    this.emit('changed');
  }

  private tabClosed(chat: Chat): void {
    if (chat.readOnly) return void chat.session.off('state', this.changed);
    // Closing a tab must not lose work or a draft: the chat goes back to the sidebar's list.
    if (!chat.isWorking && !chat.hasUnsent) return void this.close(chat);
    if (this.current === chat) this.setCurrent(this.inSidebar ?? chat);
    this.changed();
  }

  private async sidebarChat(): Promise<Chat> {
    const restored = await this.layout.restore();
    const candidates = this.sidebarChats();
    this.inSidebar ??= candidates.find((chat) => chat === restored) ?? candidates.at(-1) ?? this.create();
    return this.inSidebar;
  }

  private sidebarChats(): Chat[] {
    return this.all().filter((chat) => !this.isInTab(chat));
  }

  private async refillSidebar(): Promise<void> {
    this.inSidebar = undefined;
    if (this.sidebar) this.putInSidebar(await this.sidebarChat());
  }

  private putInSidebar(chat: Chat): void {
    if (this.current === this.inSidebar || !this.current) this.setCurrent(chat);
    this.inSidebar = chat;
    this.sidebar?.show(chat);
    this.changed();
    this.saveLayout();
  }

  private cameIntoSight(chat: Chat): void {
    chat.update({ unread: false });
    this.emit('shown', chat);
  }

  private adopt(chat: Chat): void {
    chat.on('state', this.changed);
    chat.session.on('state', this.changed);
    chat.session.on('patch', (patch) => patch.op === 'meta' && 'title' in patch.fields && this.changed());
    this.emit('created', chat);
    this.saveLayout();
  }

  private saveLayout(): void {
    this.layout.save(this.inSidebar);
  }
}
