// What can be done with a chat from History, or with the current one.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import type { History, Past } from '../../chats/history.ts';
import { Inapplicable } from '../../model/failure.ts';
import { emptyThread, type Thread } from '../../model/thread.ts';
import { toMarkdown } from '../../model/transcript.ts';
import { storedChatSetup } from '../chat/chat-setup.ts';
import { pastedFolder } from '../context/pasted.ts';
import { writeForUser } from '../editor-files.ts';
import { workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';

const DELETE_PATIENCE_MS = 60_000;

export function titleOf({ title }: Past): string {
  return title || 'Untitled chat';
}

export function agentName({ launcher }: Parley, agent: string): string {
  return launcher.agents().find(({ id }) => id === agent)?.name ?? agent;
}

export function pastOf({ chats }: Parley, chat: Chat): Past {
  const { title, agent, cwd, sessionId } = chat.session.thread.meta;
  return { id: chats.open.storedId(chat), title, agent, cwd, sessionId, updated: Date.now() };
}

export function openChatOf({ chats }: Parley, { id, sessionId }: Past): Chat | undefined {
  return id
    ? chats.open.findStored(id)
    : chats.all().find(({ session }) => session.thread.meta.sessionId === sessionId);
}

export async function openPast(parley: Parley, past: Past): Promise<void> {
  const { chats } = parley;
  await chats.restore();
  const { agent, cwd, sessionId, title } = past;
  // The agent's replay fills a thread that has a session and no entries.
  const thread: Thread = { meta: { ...emptyThread(agent, cwd).meta, sessionId, title }, entries: [] };
  const chat =
    openChatOf(parley, past) ??
    (past.id ? await chats.reopen(past.id) : chats.open.create({ ...storedChatSetup(thread), thread }));
  await chats.revealNew(chat);
}

export async function renamePast(history: History, past: Past): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: 'Rename Chat',
    value: past.title,
    validateInput: (text) => (text.trim() ? undefined : 'Type a title.'),
  });
  if (typed && past.id) await history.rename(past.id, typed.trim());
}

export async function deletePast(parley: Parley, history: History, past: Past): Promise<void> {
  const { chats, context } = parley;
  const { id, agent, sessionId } = past;
  const name = agentName(parley, agent);
  const chat = openChatOf(parley, past);
  const conversation = parley.sessions
    .all()
    .find((session) => session.agent === agent && session.conversation)?.conversation;
  const agentCan = sessionId && (!conversation || conversation.capabilities.sessionCapabilities?.delete);
  const [here, everywhere] = [
    id ? 'Delete' : 'Remove from History',
    id ? `Delete from ${name} Too` : `Delete from ${name}`,
  ];
  const detail = [
    chat?.session.inTurn && 'Its running turn will be stopped.',
    'This cannot be undone. Your files stay as they are.',
    sessionId && `${name} keeps its own copy${agentCan ? ' unless you delete that' : ''}.`,
  ];
  const chosen = await vscode.window.showWarningMessage(
    inNotification(`Delete "${shorten(titleOf(past), 80)}"?`),
    { modal: true, detail: inNotification(detail.filter(Boolean).join(' ')) },
    ...(agentCan ? [here, everywhere] : [here]),
  );
  if (!chosen) return;
  if (chat) await chats.close(chat);
  await history.remove(past);
  if (id) await fs.rm(pastedFolder(context.globalStorageUri.fsPath, id), { recursive: true, force: true });
  if (chosen !== everywhere || !sessionId) return;
  const { deleteSession } = await import('../../chats/agent-sessions.ts');
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Deleting the agent’s copy' },
    () => deleteSession(parley, agent, sessionId, AbortSignal.timeout(DELETE_PATIENCE_MS)),
  );
}

export async function exportPast(parley: Parley, past: Past): Promise<void> {
  const thread =
    openChatOf(parley, past)?.session.thread ?? (await parley.chats.open.store.read(past.id ?? ''))?.thread;
  if (!thread?.entries.length) throw new Inapplicable('There is nothing in this chat to export.');
  const name =
    past.title
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .slice(0, 60)
      .replace(/^-|-$/g, '')
      .toLowerCase() || 'chat';
  const target = await vscode.window.showSaveDialog({
    title: 'Export Chat as Markdown',
    defaultUri: vscode.Uri.file(path.join(workspaceFolders()[0] ?? os.homedir(), `${name}.md`)),
    filters: { Markdown: ['md'] },
  });
  if (!target) return;
  await writeForUser(target, toMarkdown(thread, agentName(parley, past.agent)));
  await vscode.window.showTextDocument(target);
}
