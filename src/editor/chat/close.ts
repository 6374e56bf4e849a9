import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';

/** Asks first if work would be cut short or lost. */
export async function closeChat({ chats }: Parley, chat: Chat): Promise<void> {
  const { session } = chat;
  const detail = chat.isWorking
    ? `${session.agentName} is still working, and will be stopped. The chat stays in History.`
    : chat.isEmpty &&
      (chat.unsent.draft.trim() || chat.unsent.attachments.length > 0) &&
      'The message that you have not sent will be lost.';
  const question = inNotification(`Close "${shorten(session.title, 80)}"?`);
  const options = { modal: true, detail: inNotification(detail || '') };
  if (!detail || (await vscode.window.showWarningMessage(question, options, 'Close Chat'))) await chats.close(chat);
}
