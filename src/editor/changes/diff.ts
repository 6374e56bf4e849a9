import { join } from 'node:path';
import * as vscode from 'vscode';
import { inBatches } from '../../snapshots/disk.ts';
import { readState } from '../../snapshots/files.ts';
import { readChanges } from '../../snapshots/merge.ts';
import type { Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { workspaceUri } from './desk.ts';
import { storedUri } from './stored-files.ts';

export interface Comparison {
  store: Store;
  from: Version;
  to: Version;
}

type Row = [label: vscode.Uri, left: vscode.Uri | undefined, right: vscode.Uri | undefined];

/** Opens the multi-diff editor, or for one `path` the diff editor. */
export async function showDiff(title: string, comparisons: Comparison[], path?: string): Promise<void> {
  const rows = (await Promise.all(comparisons.map((each) => rowsOf(each, path)))).flat();
  const [, left, right] = rows[0] ?? [];
  if (path === undefined || rows.length !== 1) await vscode.commands.executeCommand('vscode.changes', title, rows);
  else if (left && right) await vscode.commands.executeCommand('vscode.diff', left, right, title);
  else await vscode.commands.executeCommand('vscode.open', left ?? right, {}, title);
}

/** The right side is the file itself, and so can be edited, while it is as the change left it. */
async function rowsOf({ store, from, to }: Comparison, only?: string): Promise<Row[]> {
  const { folder } = store;
  return inBatches(await readChanges(store, from, to, only === undefined ? undefined : [only]), async (change) => {
    const { path } = change;
    const [file, current] = await Promise.all([workspaceUri(join(folder, path)), readState(folder, path)]);
    const live = current && !current.link && change.to?.bytes.equals(current.bytes);
    const left = change.from ? storedUri(file, { folder, tree: from.tree, path }) : undefined;
    const right = change.to ? storedUri(file, { folder, tree: to.tree, path }) : undefined;
    return [file, left, live ? file : right];
  });
}
