import * as vscode from 'vscode';
import { Inapplicable } from '../../model/failure.ts';

/** Puts a code block at each cursor, in place of what is selected. It is one step to undo. */
export async function insertCode(text: string): Promise<void> {
  // With the focus in a chat's tab no editor is active, and the one beside it is meant.
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (one) => one && one.document.uri.scheme !== 'output',
  );
  if (!editor) throw new Inapplicable('Open a file and put the cursor where the code is to go.');
  const { document, viewColumn } = editor;
  // A snippet takes on the indentation of its line. `appendText` keeps `$` and `}` as they are.
  const inserted = await editor.insertSnippet(new vscode.SnippetString().appendText(text));
  if (!inserted) throw new Error(`${vscode.workspace.asRelativePath(document.uri)} cannot be edited.`);
  await vscode.window.showTextDocument(document, { viewColumn });
}
