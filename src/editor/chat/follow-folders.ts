// Keeps chats in step with the workspace's folders, so that a new one has checkpoints too.
import * as vscode from 'vscode';
import { foldersBeside } from '../../agents/paths.ts';
import type { Chat } from '../../chats/chat.ts';
import { workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';

export function followFolders({ chats, context }: Parley): void {
  function follow(chat: Chat): void {
    const { session } = chat;
    const [[cwd], all] = [session.roots, workspaceFolders()];
    if (session.inTurn) return;
    if (all.includes(cwd)) void session.setFolders(foldersBeside(cwd, all));
    else if (chat.isBlank) void chats.close(chat);
  }

  // Ahead of a queued message, which starts the next turn at once.
  chats.on('created', (chat) => chat.session.prependListener('turnEnded', () => follow(chat)));
  context.subscriptions.push(vscode.workspace.onDidChangeWorkspaceFolders(() => chats.all().forEach(follow)));
}
