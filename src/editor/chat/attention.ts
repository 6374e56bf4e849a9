// Tells the user about chats that they are not looking at, without taking focus.
import * as vscode from 'vscode';
import type { TurnResult } from '../../agents/session/setup.ts';
import type { Chat } from '../../chats/chat.ts';
import { messageOf } from '../../model/failure.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';

export function registerAttention({ chats, sessions, context }: Parley): void {
  async function announce(chat: Chat, { stop, failure }: TurnResult): Promise<void> {
    const { session } = chat;
    if (stop === 'cancelled' || session.inTurn || session.closed) return;
    const isVisible = chats.isVisible(chat);
    if (isVisible && vscode.window.state.focused) return;
    chat.update({ unread: !isVisible });
    const title = shorten(session.title, 50);
    const text = failure
      ? `"${title}" failed. ${shorten(failure.title, 200)}`
      : `${session.agentName} has finished "${title}".`;
    const show = failure ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
    if ((await show(inNotification(text), 'Show Chat')) && !session.closed) await chats.reveal(chat);
  }

  function mark(): void {
    const badge = sessions.requests.list().length + chats.all().filter(({ unread }) => unread).length;
    const sidebar = chats.sidebar?.host;
    if (sidebar && 'show' in sidebar && badge !== (sidebar.badge?.value ?? 0)) {
      // The editor keeps showing the last number if the badge is unset, but hides a zero.
      sidebar.badge = { value: badge, tooltip: 'Waiting requests and unread chats' };
    }
  }

  chats.on('created', (chat) => chat.session.on('turnEnded', (result) => void announce(chat, result)));
  chats.on('changed', mark);
  context.subscriptions.push(sessions.requests.onChange(mark));
  chats.open.on('forked', ({ session }) => {
    session.notice('info', 'Another window went on with this chat', 'This copy is now stored as a chat of its own.');
  });
  chats.open.on('storageFailed', (error) => {
    void vscode.window.showErrorMessage(
      inNotification(`Parley cannot store its chats, and keeps trying: ${messageOf(error)}`),
    );
  });
}
