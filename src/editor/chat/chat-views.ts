import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import type { ChatAction } from '../../model/messages.ts';
import { reporting } from '../commands.ts';
import { ChatView, type ViewOwner } from './chat-view.ts';

export type Handler<Type> = (chat: Chat, action: ChatAction & { type: Type }, view: ChatView) => unknown;

/** Every chat page, in the sidebar or in a tab, and where their actions go. */
export class ChatViews {
  private readonly views = new Set<ChatView>();
  private readonly handlers = new Map<string, Handler<never>>();

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly owner: Omit<ViewOwner, 'act'>,
  ) {}

  mount(host: ChatView['host']): ChatView {
    const view = new ChatView(host, {
      ...this.owner,
      act: (chat, action) =>
        void reporting(this.log, () => this.handlers.get(action.type)?.(chat, action as never, view)),
      focusChanged: () => this.focusChanged(view),
    });
    this.views.add(view);
    host.onDidDispose(() => this.views.delete(view));
    return view;
  }

  onAction<Type extends ChatAction['type']>(type: Type, handler: Handler<Type>): void {
    this.handlers.set(type, handler);
  }

  /** A chat that is moving to a tab is in the sidebar too for a moment, and the tab is then the one. */
  showing(sessionId: string): ChatView | undefined {
    return [...this.views].findLast((view) => view.chat?.id === sessionId);
  }

  refresh(): void {
    for (const view of this.views) view.refresh();
  }

  private focusChanged(view: ChatView): void {
    this.owner.focusChanged(view);
    // The editor's own `focusedView` is not set while the focus is inside a webview.
    const focused = [...this.views].some((each) => each.focused);
    void vscode.commands.executeCommand('setContext', 'parley.chatFocused', focused);
  }
}
