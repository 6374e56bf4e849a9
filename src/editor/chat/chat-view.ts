import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { Feed } from '../../chats/feed.ts';
import type { ChatAction, ChatState, HostMessage, ViewMessage } from '../../model/messages.ts';
import { mountPage } from '../page/page.ts';

const PONG_MS = 2000;

export interface ViewOwner {
  extensionUri: vscode.Uri;
  stateOf(chat: Chat, view: ChatView): ChatState;
  promptsBeside(chat: Chat): string[];
  act(chat: Chat, action: ChatAction): void;
  setDraft(chatId: string, text: string): void;
  focusChanged(view: ChatView): void;
  shown(chat: Chat): void;
}

/** One webview, in the sidebar or in a tab, and the chat that it shows. */
export class ChatView {
  chat?: Chat;
  focused = false;
  /** Present while the page is loaded. A hidden view has no page, and costs nothing. */
  private feed?: Feed;
  private loaded = false;
  private findsOnLoad = false;
  private sent?: ChatState;
  private refreshing = false;
  private pong?: PromiseWithResolvers<void>;
  private readonly subscriptions: vscode.Disposable;
  private readonly onCompose = (text: string): void => this.post({ type: 'compose', text });

  constructor(
    readonly host: vscode.WebviewView | vscode.WebviewPanel,
    private readonly owner: ViewOwner,
  ) {
    const onVisibility = (): void => {
      if (!host.visible) this.unload();
    };
    this.subscriptions = vscode.Disposable.from(
      host.webview.onDidReceiveMessage((message: ViewMessage) => this.receive(message)),
      'onDidChangeVisibility' in host
        ? host.onDidChangeVisibility(onVisibility)
        : host.onDidChangeViewState(onVisibility),
      host.onDidDispose(() => this.dispose()),
      mountPage(host.webview, owner.extensionUri),
    );
  }

  show(chat: Chat): void {
    if (chat === this.chat) return;
    this.disconnect();
    this.chat = chat;
    if (this.loaded) this.connect();
  }

  /** A page that has yet to load does this by itself. */
  focusComposer(): void {
    if (this.feed) this.onCompose('');
  }

  find(): void {
    this.findsOnLoad = !this.feed;
    if (this.feed) this.post({ type: 'find' });
  }

  /** Whether the user is here and typing nothing. It asks the page first, since word of a keystroke may be on its way. */
  async hasIdleFocus(): Promise<boolean> {
    const isIdle = (): boolean => this.focused && this.host.visible && !this.chat?.unsent.draft;
    if (!isIdle()) return false;
    this.pong ??= Promise.withResolvers();
    const { promise } = this.pong;
    this.post({ type: 'ping' });
    return (await Promise.race([promise.then(() => true), delay(PONG_MS, false)])) && isIdle();
  }

  /** Sends what has changed beside the thread, once for a run of changes. */
  refresh(): void {
    if (this.refreshing || !this.feed) return;
    this.refreshing = true;
    queueMicrotask(() => {
      this.refreshing = false;
      if (!this.chat || !this.feed) return;
      const state = this.owner.stateOf(this.chat, this);
      const changed = Object.entries(state).filter(
        ([name, value]) => !isDeepStrictEqual(value, this.sent?.[name as keyof ChatState]),
      );
      this.sent = state;
      if (changed.length === 0) return;
      // The page must not hear that a turn is over before it has the turn's last words.
      this.feed.flush();
      this.post({ type: 'state', state: Object.fromEntries(changed) });
    });
  }

  post(message: HostMessage): void {
    void this.host.webview.postMessage(message);
  }

  private dispose(): void {
    this.unload();
    this.subscriptions.dispose();
  }

  private receive(message: ViewMessage): void {
    switch (message.type) {
      case 'ready':
        this.loaded = true;
        this.disconnect();
        return this.connect();
      case 'pong':
        this.pong?.resolve();
        this.pong = undefined;
        return;
      case 'earlier':
        return this.feed?.sendEarlier(message.before);
      case 'reading':
        if (this.feed) this.feed.reading = message.reading;
        return;
      case 'draft':
        return this.owner.setDraft(message.chatId, message.text);
      case 'focus':
        this.focused = message.focused;
        return this.owner.focusChanged(this);
      default:
        if (message.type === 'send') this.post({ type: 'received' });
        // The page's own messages, such as those for highlighting, have no handler among the actions.
        if (this.chat) this.owner.act(this.chat, message as ChatAction);
    }
  }

  private connect(): void {
    const { chat } = this;
    if (!chat) return;
    this.feed = new Feed(chat.session, (message) => this.post(message));
    this.sent = this.owner.stateOf(chat, this);
    chat.on('compose', this.onCompose);
    const delivered = this.host.webview.postMessage({
      type: 'snapshot',
      chatId: chat.id,
      state: this.sent,
      draft: chat.unsent.draft,
      otherPrompts: this.owner.promptsBeside(chat),
      ...this.feed.snapshot(),
    } satisfies HostMessage);
    if (this.findsOnLoad) this.find();
    void delivered.then(() => this.feed && this.chat === chat && this.owner.shown(chat));
  }

  private disconnect(): void {
    this.feed?.dispose();
    this.feed = undefined;
    this.chat?.off('compose', this.onCompose);
  }

  private unload(): void {
    this.disconnect();
    this.loaded = this.focused = false;
    this.owner.focusChanged(this);
  }
}
