// What the editor knows that may help a rescue.
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import { uncommittedDiff } from '../../jobs/rescue/diff.ts';
import { messageOf } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import type { Attachment } from '../../model/thread.ts';
import { fenced, handover } from '../../model/transcript.ts';
import { isPrivate, problemsAttachment, rangeAttachment } from '../context/sources.ts';
import type { Parley } from '../parley.ts';
import { lastFailedCommand, type TerminalCommand, terminalAttachment } from '../terminal-history.ts';

const CHAT_BUDGET = 30_000;

export interface Clue extends Attachment {
  /** What kind of thing it is, beside its label. */
  description?: string;
}

/** Where the rescue was started from, if that says more than the active editor does. */
export interface Origin {
  code?: { document: vscode.TextDocument; range: vscode.Range };
  command?: TerminalCommand;
  chatId?: string;
}

/** All that is known at once. */
export function cluesAtHand(parley: Parley, cwd: string, origin: Origin): Clue[] {
  const clues = [chatClue(parley, origin), codeClue(cwd, origin), commandClue(cwd, origin), problemsAttachment([cwd])];
  return clues.filter((clue) => clue !== undefined);
}

export async function diffClue({ context, log }: Parley, cwd: string): Promise<Clue[]> {
  const diff = await uncommittedDiff(context.globalStorageUri.fsPath, cwd).catch((error: unknown) =>
    log.warn(messageOf(error)),
  );
  if (!diff) return [];
  const content = { type: 'text', text: `The uncommitted changes:\n\n${fenced(diff.text, 'diff')}` } as const;
  return [{ id: 'diff', label: 'Uncommitted changes', description: count(diff.files, 'file'), icon: 'diff', content }];
}

function chatClue({ sessions }: Parley, { chatId }: Origin): Clue | undefined {
  const chat = sessions.find(chatId ?? '');
  if (!chat?.thread.entries.length) return undefined;
  return { ...handover(chat.thread, chat.agentName, CHAT_BUDGET), description: 'Its goal, and where it got stuck' };
}

function codeClue(cwd: string, { code }: Origin): Clue | undefined {
  const editor = vscode.window.activeTextEditor;
  const { document, range } = code ?? { document: editor?.document, range: editor?.selection };
  if (document?.uri.scheme !== 'file' || !isInside(cwd, document.uri.fsPath)) return undefined;
  if (!range || range.isEmpty || isPrivate(document)) return undefined;
  return { ...rangeAttachment(document, range), description: code ? 'Around the problem' : 'Selection' };
}

function commandClue(cwd: string, origin: Origin): Clue | undefined {
  const failed = lastFailedCommand();
  const command = origin.command ?? (failed && isInside(cwd, failed.cwd ?? cwd) ? failed : undefined);
  const description = command?.exitCode ? `Failed with exit code ${command.exitCode}` : 'Terminal';
  return (
    command && {
      ...terminalAttachment([command]),
      description: command.output ? description : `${description}, no output seen`,
    }
  );
}
