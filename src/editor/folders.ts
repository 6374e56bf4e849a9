import * as vscode from 'vscode';
import { FailureError } from '../model/failure.ts';

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** The folder of the active file, or else the first, with the others beside it. */
export function currentFolders(): { cwd: string; folders: string[] } {
  const all = workspaceFolders();
  const active = vscode.window.activeTextEditor?.document.uri;
  const cwd = (active && vscode.workspace.getWorkspaceFolder(active)?.uri.fsPath) ?? all[0];
  if (!cwd)
    throw new FailureError({ cause: 'config', title: 'Open a folder first: agents work in one.', remedies: [] });
  return { cwd, folders: all.filter((folder) => folder !== cwd) };
}
