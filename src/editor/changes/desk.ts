// The editor's side of an undo: unsaved text, and the one question.
import { join, posix } from 'node:path';
import * as vscode from 'vscode';
import { resolveLinks } from '../../agents/paths.ts';
import { type Answer, type Desk, isOverlap, type Question } from '../../jobs/checkpoints/apply.ts';
import { hunksBetween, splitLines } from '../../snapshots/lines.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { folderName } from '../folders.ts';
import { isUnsaved } from '../unsaved.ts';

type Verb = 'Undo' | 'Redo' | 'Apply';

const MAX_LISTED = 12;

const REASONS: Record<Question['reason'], string> = {
  overlap: 'the same part has been edited since',
  gone: 'it has been moved or deleted since',
  edited: 'you edited, moved or deleted it during the turn',
  otherTurn: 'another chat was at work at the same time',
  headMoved: 'there has been a commit or a checkout since the turn began',
  background: 'it changed after the turn, perhaps not by the agent',
  interrupted: 'the turn was cut off, so it may have changed later',
};

/** A document's file as checkpoints name it, or null if it has none. */
export async function realFile({ scheme, fsPath }: vscode.Uri): Promise<string | null> {
  return scheme === 'file' ? resolveLinks(fsPath) : null;
}

/** The other way round, for a folder that was opened through a link. */
export async function workspaceUri(file: string): Promise<vscode.Uri> {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const path = relativeTo(await resolveLinks(uri.fsPath), file);
    if (path !== null) return vscode.Uri.file(join(uri.fsPath, path));
  }
  return vscode.Uri.file(file);
}

/** The bytes that saving would write. */
export async function bytesOf(document: vscode.TextDocument, text = document.getText()): Promise<Buffer> {
  return Buffer.from(await vscode.workspace.encode(text, { encoding: document.encoding }));
}

export async function deskFor(verb: Verb): Promise<Desk> {
  const dirty = vscode.workspace.textDocuments.filter(isUnsaved);
  const documents = new Map(await Promise.all(dirty.map(async (each) => [await realFile(each.uri), each] as const)));
  const versions = new Map<string, number>();
  return {
    async unsaved(file) {
      const document = documents.get(file);
      if (document) versions.set(file, document.version);
      return document ? bytesOf(document) : null;
    },
    async replaceUnsaved(file, bytes) {
      const document = documents.get(file)!;
      const text = await vscode.workspace.decode(bytes, { encoding: document.encoding });
      const replaced =
        document.version === versions.get(file) && (await vscode.workspace.applyEdit(editTo(document, text)));
      if (!replaced) throw new Error(`${file} has just changed. Try again.`);
      return document.save();
    },
    ask: (questions) => ask(verb, questions),
  };
}

/** Touches only the lines that differ, so that cursors and folds stay. */
function editTo(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, lines } of hunksBetween(splitLines(document.getText()), splitLines(text))) {
    edit.replace(document.uri, document.validateRange(new vscode.Range(start, 0, end, 0)), lines.join(''));
  }
  return edit;
}

async function ask(verb: Verb, questions: Question[]): Promise<Answer | null> {
  if (verb === 'Apply' && questions.every(({ markable }) => markable)) return 'mark';
  const one = questions.length === 1;
  const overlap = questions.some(isOverlap);
  // The first is what Enter picks, so it loses nothing.
  const answers = new Map<string, Answer>();
  if (questions.some(({ markable }) => markable)) answers.set('Mark Conflicts', 'mark');
  answers.set(one ? 'Skip This File' : 'Skip These Files', 'skip');
  answers.set(`${verb} Anyway`, 'overwrite');

  const lines = questions
    .slice(0, MAX_LISTED)
    .map(({ folder, path, reason }) => `${posix.join(folderName(folder) ?? '', path)}: ${REASONS[reason]}`);
  if (questions.length > MAX_LISTED) lines.push(`and ${questions.length - MAX_LISTED} more`);
  const subject = one ? 'one file' : `${questions.length} files`;
  const message = overlap
    ? `${verb} would replace other edits in ${subject}.`
    : `The changes in ${subject} may not all be the agent’s.`;
  const detail = `${lines.join('\n')}\n\nYou can take this back afterwards.`;
  const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, ...answers.keys());
  return answers.get(choice ?? '') ?? null;
}
