import path from 'node:path';
import * as vscode from 'vscode';
import type { Diff } from '../model/thread.ts';
import { fragments, wholeDiff } from '../model/whole-diff.ts';
import { virtualUri } from './documents.ts';
import { editorFiles } from './editor-files.ts';

/** Shows a tool call's diffs, whose paths are absolute. One that is not `applied` yet is shown within its whole file. */
export async function showDiffs(diffs: Diff[], applied: boolean, preserveFocus = false): Promise<void> {
  const label = applied ? 'edit' : 'proposed edit';
  const ofSeveral = `Parley: ${label}`;
  const files = await Promise.all(
    [...Map.groupBy(diffs, (diff) => diff.path)].map(async ([file, parts]) => {
      const { before, after } = applied
        ? fragments(parts)
        : wholeDiff(parts, await editorFiles.read(file).catch(() => undefined));
      return [vscode.Uri.file(file), virtualUri(file, before, ofSeveral), virtualUri(file, after, ofSeveral)] as const;
    }),
  );
  const [only] = files;
  if (files.length > 1) await vscode.commands.executeCommand('vscode.changes', ofSeveral, files);
  else if (only) {
    const title = `${path.basename(only[0].fsPath)} (${label})`;
    await vscode.commands.executeCommand('vscode.diff', only[1], only[2], title, { preview: true, preserveFocus });
  }
}
