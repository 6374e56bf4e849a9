import { basename } from 'node:path';
import * as vscode from 'vscode';
import { foldersBeside } from '../agents/paths.ts';
import { FailureError } from '../model/failure.ts';

/** While a chat's tab or a transcript is in front, no text editor is active. */
let lastActive: vscode.Uri | undefined;

export function trackActiveFile(): vscode.Disposable {
  const note = (editor?: vscode.TextEditor): void => {
    if (editor && vscode.workspace.getWorkspaceFolder(editor.document.uri)) lastActive = editor.document.uri;
  };
  note(vscode.window.activeTextEditor);
  return vscode.window.onDidChangeActiveTextEditor(note);
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** The folder of the file that was active last, or else the first, with the others beside it. */
export function currentFolders(): { cwd: string; folders: string[] } {
  const all = workspaceFolders();
  const cwd = (lastActive && vscode.workspace.getWorkspaceFolder(lastActive)?.uri.fsPath) ?? all[0];
  if (!cwd) throw new FailureError({ cause: 'config', title: 'This needs an open folder.', remedies: ['openFolder'] });
  return { cwd, folders: foldersBeside(cwd, all) };
}

/** Only where there are several to tell apart. */
export function folderName(cwd: string): string | undefined {
  return workspaceFolders().length > 1 ? basename(cwd) : undefined;
}
