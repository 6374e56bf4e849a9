import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import { shorten } from '../plain-text.ts';
import type { ChatView } from './chat-view.ts';

export const TAB = 'parley.chatTab';
/** A job's transcript, which has none of a chat's commands in its menu. */
const TRANSCRIPT_TAB = 'parley.transcriptTab';
const MARKS = { idle: '', starting: '', running: '⋯ ', stopping: '⋯ ', waiting: '⚠ ' };

interface Tab {
  panel: vscode.WebviewPanel;
  view: ChatView;
}

interface TabsOwner {
  extensionUri: vscode.Uri;
  mount(panel: vscode.WebviewPanel): ChatView;
  activated(chat: Chat): void;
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

  open(chat: Chat, restored?: vscode.WebviewPanel): void {
    const type = chat.readOnly ? TRANSCRIPT_TAB : TAB;
    const panel = restored ?? vscode.window.createWebviewPanel(type, chat.session.title, vscode.ViewColumn.Active);
    const tab = { panel, view: this.owner.mount(panel) };
    panel.iconPath = vscode.Uri.joinPath(this.owner.extensionUri, 'media', 'icon.png');
    panel.onDidDispose(() => this.tabs.delete(tab) && tab.view.chat && this.owner.closed(tab.view.chat));
    panel.onDidChangeViewState(() => panel.active && tab.view.chat && this.owner.activated(tab.view.chat));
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
