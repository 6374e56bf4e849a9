import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { shorten } from '../plain-text.ts';
import type { ChatView } from './chat-view.ts';

export const TAB = 'parley.chatTab';
const MARKS = { idle: '', starting: '', running: '⋯ ', stopping: '⋯ ', waiting: '⚠ ' };

interface Tab {
  panel: vscode.WebviewPanel;
  view: ChatView;
}

interface TabsOwner {
  extensionUri: vscode.Uri;
  mount(panel: vscode.WebviewPanel): ChatView;
  /** The user has closed the chat's tab. */
  closed(chat: Chat): void;
}

/** The chats that are in editor tabs. */
export class ChatTabs {
  private readonly tabs = new Set<Tab>();

  constructor(private readonly owner: TabsOwner) {}

  of(chat: Chat): Tab | undefined {
    return [...this.tabs].find(({ view }) => view.chat === chat);
  }

  open(chat: Chat, panel = vscode.window.createWebviewPanel(TAB, chat.session.title, vscode.ViewColumn.Active)): void {
    const tab = { panel, view: this.owner.mount(panel) };
    panel.iconPath = vscode.Uri.joinPath(this.owner.extensionUri, 'media', 'icon.png');
    panel.onDidDispose(() => this.tabs.delete(tab) && tab.view.chat && this.owner.closed(tab.view.chat));
    this.tabs.add(tab);
    tab.view.show(chat);
  }

  retitle(): void {
    for (const { panel, view } of this.tabs) {
      if (!view.chat) continue;
      const { unread, session } = view.chat;
      const title = (unread ? '● ' : MARKS[session.status]) + shorten(session.title, 30);
      if (panel.title !== title) panel.title = title;
    }
  }
}
