// What the editor knows that may help a rescue.
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import { uncommittedDiff } from '../../jobs/rescue/diff.ts';
import { count } from '../../model/format.ts';
import { hasSecretName, holdsPrivateKey } from '../../model/review/file-kinds.ts';
import type { Attachment } from '../../model/thread.ts';
import { fenced, handover } from '../../model/transcript.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import type { Parley } from '../parley.ts';
import { shorten } from '../plain-text.ts';
import { lastFailedCommand, type TerminalCommand, terminalAttachment } from '../terminal-history.ts';

const MAX_PROBLEMS = 50;
const MAX_SELECTION = 20_000;
const CHAT_BUDGET = 30_000;

export interface Clue extends Attachment {
  /** What kind of thing it is, beside its label. */
  description: string;
}

/** Where the rescue was started from, if that says more than the active editor does. */
export interface Origin {
  code?: { document: vscode.TextDocument; range: vscode.Range };
  command?: TerminalCommand;
  chatId?: string;
}

/** All that is known at once. */
export function cluesAtHand(parley: Parley, cwd: string, origin: Origin): Clue[] {
  const editor = vscode.window.activeTextEditor;
  const code = origin.code ?? (editor && { document: editor.document, range: editor.selection });
  const failed = lastFailedCommand();
  const command = origin.command ?? (failed && (!failed.cwd || isInside(cwd, failed.cwd)) ? failed : undefined);
  const chat = parley.sessions.find(origin.chatId ?? '');
  return [
    chat?.thread.entries.length && {
      ...handover(chat.thread, chat.agentName, CHAT_BUDGET),
      description: 'Its goal, and where it got stuck',
    },
    code && selection(cwd, code.document, code.range),
    command && {
      ...terminalAttachment([command]),
      description: command.exitCode ? `Failed with exit code ${command.exitCode}` : 'Terminal',
    },
    problems(cwd, code?.document.uri),
  ].filter((clue) => !!clue);
}

export async function diffClue({ context, log }: Parley, cwd: string): Promise<Clue[]> {
  const diff = await uncommittedDiff(context.globalStorageUri.fsPath, cwd).catch(
    (error: unknown) => void log.warn(String(error)),
  );
  if (!diff) return [];
  const text = `The uncommitted changes:\n\n${fenced(diff.text, 'diff')}`;
  return [
    {
      id: 'diff',
      label: 'Uncommitted changes',
      description: count(diff.files, 'file'),
      icon: 'diff',
      content: { type: 'text', text },
    },
  ];
}

function selection(cwd: string, document: vscode.TextDocument, range: vscode.Range): Clue | undefined {
  const path = relativeTo(cwd, document.uri.fsPath);
  const code = document.getText(range);
  if (
    document.uri.scheme !== 'file' ||
    !path ||
    !code.trim() ||
    hasSecretName(path) ||
    holdsPrivateKey(document.getText())
  )
    return undefined;
  const first = range.start.line + 1;
  const last = range.end.line + (range.end.character > 0 ? 1 : 0);
  const label = last > first ? `${path}:${first}-${last}` : `${path}:${first}`;
  const text = `The selected code, ${label}:\n\n${fenced(shorten(code, MAX_SELECTION), document.languageId)}`;
  return { id: 'selection', label, description: 'Selection', icon: 'selection', content: { type: 'text', text } };
}

/** Errors before warnings, and those of the file at hand before others. */
function problems(cwd: string, atHand: vscode.Uri | undefined): Clue | undefined {
  const found = vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const path = uri.scheme === 'file' && relativeTo(cwd, uri.fsPath);
    if (!path || hasSecretName(path)) return [];
    const serious = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    return serious.map((diagnostic) => ({
      path,
      diagnostic,
      rank: 2 * diagnostic.severity + (uri.fsPath === atHand?.fsPath ? 0 : 1),
    }));
  });
  if (found.length === 0) return undefined;
  const lines = found
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_PROBLEMS)
    .map(({ path, diagnostic: { range, severity, source, message } }) => {
      const kind = [vscode.DiagnosticSeverity[severity], source && `(${source})`].filter(Boolean).join(' ');
      return `${path}:${range.start.line + 1}: ${kind}: ${shorten(message, 500)}`;
    });
  const more = found.length > lines.length ? `\n\nThere are ${found.length - lines.length} more.` : '';
  const text = `The editor's problems:\n\n${fenced(lines.join('\n'))}${more}`;
  return {
    id: 'problems',
    label: count(found.length, 'problem'),
    description: 'Errors and warnings',
    icon: 'warning',
    content: { type: 'text', text },
  };
}
