import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Done, UndoTicket } from '../../jobs/checkpoints/decisions.ts';
import { inNotification } from '../plain-text.ts';

/** Says what an undo of `what` came to, and offers to take it back. */
export function tellUndone(what: string, { files, changed, skipped, undoId }: Done & UndoTicket): void {
  const touched = new Set(changed);
  const untouched = files.filter((file) => !touched.has(file));
  const sentences = [
    changed.length > 0 && `Undid ${what} in ${names(changed)}.`,
    skipped.length > 0 && `Skipped ${names(skipped)}.`,
    untouched.length > 0 && `Found nothing to undo in ${names(untouched)}. What was moved or stashed stays as it is.`,
  ];
  const message = sentences.filter(Boolean).join(' ') || 'Nothing was left to undo.';
  void vscode.window
    .showInformationMessage(inNotification(message), ...(files.length > 0 ? ['Redo'] : []))
    .then((choice) => choice && vscode.commands.executeCommand('parley.redoChanges', undoId));
}

function names(files: string[]): string {
  return files.length === 1 ? basename(files[0]!) : `${files.length} files`;
}
