// What the buttons of a chat do.
import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { absolute } from '../../agents/paths.ts';
import type { Chat } from '../../chats/chat.ts';
import type { Remedy } from '../../model/failure.ts';
import { diffsOf, proseOf } from '../../model/tool-state.ts';
import { showText } from '../documents.ts';
import type { Parley } from '../parley.ts';
import { showDiffs } from '../proposed-edit.ts';
import { runRemedy } from '../remedies.ts';
import { closeChat } from './close.ts';
import { openLink, openLocation } from './links.ts';
import { selectAgent, selectModel, selectOption } from './select.ts';

const { executeCommand } = vscode.commands;

export function registerActions(parley: Parley): void {
  const { chats } = parley;

  chats.onAction('send', (chat, { text, steer }) => runOwnCommand(chat, text) ?? chat.send(text, steer));
  chats.onAction('stop', ({ session }) => session.stop());
  chats.onAction('stopSubagent', ({ session }, { at }) => session.stopSubagent(at));
  chats.onAction('queued', (chat, { id, action }) => chat.changeQueued(id, action));
  chats.onAction('rerun', (chat, { at, text }) => rerun(chat, at, text));
  chats.onAction('remedy', (chat, { remedy }) => applyRemedy(parley, chat, remedy));
  chats.onAction('pickAgent', (chat) => selectAgent(parley, chat));
  chats.onAction('pickOption', (chat, { id }) => selectOption(parley, chat, id));
  chats.onAction('detach', (chat, { id }) => chat.detach(id));
  chats.onAction('showChat', (chat, { chatId }) => chats.reveal(chats.find(chatId) ?? chat));
  chats.onAction('closeChat', (_, { chatId }) => {
    const chat = chats.find(chatId);
    return chat && closeChat(parley, chat);
  });

  chats.onAction('copy', (_, { text }) => vscode.env.clipboard.writeText(text));
  chats.onAction('openLink', ({ session }, { href }) => openLink(href, session.roots));
  chats.onAction('openLocation', ({ session }, { path, line }) => openLocation([path], line, session.roots));
  chats.onAction('openJob', (_, { jobId }) => executeCommand('parley.openJob', jobId));
  chats.onAction('openDiff', ({ session }, { at, path }) => {
    const entry = session.thread.entries[at];
    if (entry?.kind !== 'tool') return undefined;
    const diffs = diffsOf(entry).filter((diff) => diff.path === path);
    return showDiffs(
      diffs.map((diff) => ({ ...diff, path: absolute(session.setup.cwd, path) })),
      entry.status === 'completed',
    );
  });
  chats.onAction('openOutput', ({ session }, { at }) => {
    const entry = session.thread.entries[at];
    if (entry?.kind !== 'tool') return undefined;
    return showText('output.txt', [proseOf(entry), stripVTControlCharacters(entry.text)].filter(Boolean).join('\n'));
  });
}

/** Parley's own slash commands. They win over an agent's, whose `/review` may write files. */
function runOwnCommand(chat: Chat, text: string): Thenable<unknown> | undefined {
  const [, name, rest] = /^\/(review|adversarial-review|rescue)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  if (!name) return undefined;
  chat.setUnsent({ draft: '' });
  const running =
    name === 'rescue'
      ? executeCommand('parley.rescue', { problem: rest, chatId: chat.id })
      : executeCommand(name === 'review' ? 'parley.reviewWorkingTree' : 'parley.adversarialReview', { focus: rest });
  // One that was refused or cancelled has kept what the user wrote nowhere.
  return running.then((result) => !result && rest && chat.compose(text));
}

/** Puts files and conversation back to before a message, and sends it again as edited. */
async function rerun(chat: Chat, at: number, text: string): Promise<void> {
  const { session } = chat;
  const entry = session.thread.entries[at];
  if (entry?.kind !== 'user') return;
  await session.stop();
  if ((await executeCommand('parley.restoreBefore', chat.id, at)) !== true) return chat.compose(text);
  await session.startOver(at);
  await chat.deliver({ text, attachments: entry.attachments });
}

async function applyRemedy(parley: Parley, chat: Chat, remedy: Remedy): Promise<unknown> {
  const { session } = chat;
  if (remedy === 'selectAgent') return selectAgent(parley, chat);
  if (remedy === 'selectModel') return selectModel(parley, chat);
  if (remedy === 'rescue') return executeCommand('parley.rescue', { chatId: chat.id });
  if (remedy === 'newSession') await session.startOver();
  else if (remedy !== 'retry') {
    if (!(await runRemedy(remedy, session.agent)) || session.inTurn) return undefined;
    await session.suspend(undefined, true);
  }
  return chat.retry();
}
