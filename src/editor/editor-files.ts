// Files as the editor has them, which is what keeps unsaved text, undo, encodings and line ends.
import fs from 'node:fs/promises';
import * as vscode from 'vscode';
import type { TextFiles } from '../agents/host.ts';
import { isInside } from '../agents/paths.ts';
import { LIMITS } from '../model/limits.ts';
import { asAgent, type Rewrite } from './changes/authorship.ts';
import { isUnsaved } from './unsaved.ts';

const MAX_TRIES = 10;

export const editorFiles: TextFiles = {
  async read(path) {
    const uri = vscode.Uri.file(path);
    const open = openDocument(uri);
    if (open && isUnsaved(open)) return open.getText();
    // An open document learns of a change on disk only a moment later.
    const stat = await fs.stat(path).catch(() => undefined);
    if (!stat) return undefined;
    if (!stat.isFile()) throw new Error(`${path} is not a file.`);
    if (stat.size > LIMITS.file) throw new Error(`${path} is larger than 16 MiB.`);
    const bytes = await fs.readFile(path);
    return open ? vscode.workspace.decode(bytes, { encoding: open.encoding }) : vscode.workspace.decode(bytes, { uri });
  },

  async write(path, text, onto) {
    const uri = vscode.Uri.file(path);
    const before = await this.read(path);
    if (before === undefined) {
      const edit = new vscode.WorkspaceEdit();
      edit.createFile(uri, { contents: await vscode.workspace.encode(text, { uri }) });
      return asAgent(uri, async () => {
        if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`The editor refused to create ${path}.`);
      });
    }
    const document = await vscode.workspace.openTextDocument(uri);
    const isBehindDisk = !isUnsaved(document) && document.getText() !== before;
    const eol = document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n';
    const wantedFor = (current: string): string =>
      onto(current)
        .replace(/^\uFEFF/, '')
        .replace(/\r?\n/g, eol);
    const wanted = wantedFor(before);
    const encoding = { encoding: document.encoding };
    const bytes = await vscode.workspace.encode(wanted, encoding);
    if ((await vscode.workspace.decode(bytes, encoding)) !== wanted) {
      throw new Error(`${path} is in the encoding ${document.encoding}, which cannot hold the new text.`);
    }
    // A document that is behind the disk could not be saved. The editor reloads it, as a step that can be undone.
    if (isBehindDisk && !isUnsaved(document))
      return asAgent(uri, async () => vscode.workspace.fs.writeFile(uri, bytes));
    return asAgent(document, () => editAndSave(document, wantedFor));
  },
};

/** The editor refuses an edit if a key has been pressed since its text was worked out. */
async function editAndSave(document: vscode.TextDocument, wantedFor: (current: string) => string): Promise<Rewrite> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const from = document.getText();
    const rewrite = { from, to: wantedFor(from), wasDirty: isUnsaved(document) };
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, [smallestEdit(document, rewrite.to)]);
    if (!(await vscode.workspace.applyEdit(edit))) continue;
    if (!isUnsaved(document) || (await save(document))) return rewrite;
    throw new Error(`${document.uri.fsPath} could not be saved.`);
  }
  throw new Error(`The editor refused the edit to ${document.uri.fsPath}.`);
}

/** `save` alone also says no when the user has typed on since. */
async function save(document: vscode.TextDocument): Promise<boolean> {
  let saved = false;
  const listener = vscode.workspace.onDidSaveTextDocument((each) => (saved ||= each === document));
  try {
    return (await document.save()) || saved;
  } finally {
    listener.dispose();
  }
}

/** Through the editor, so that a turn that runs meanwhile knows that the file is the user's. */
export async function writeForUser(uri: vscode.Uri, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(uri, { overwrite: true, contents: Buffer.from(text) });
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`${uri.fsPath} could not be written.`);
}

/** Agents read the disk. Returns the files that could not be saved. */
export async function saveDirty(roots: string[]): Promise<string[]> {
  const dirty = vscode.workspace.textDocuments
    .filter(isUnsaved)
    .filter(({ uri }) => uri.scheme === 'file' && roots.some((root) => isInside(root, uri.fsPath)));
  const notebooks = vscode.workspace.notebookDocuments.filter(
    ({ isDirty, isUntitled, uri }) => isDirty && !isUntitled && roots.some((root) => isInside(root, uri.fsPath)),
  );
  const all = [...dirty, ...notebooks];
  await Promise.all(all.map((document) => document.save()));
  return all.filter(({ isDirty }) => isDirty).map(({ uri }) => vscode.workspace.asRelativePath(uri));
}

/** Like the editor, it takes two spellings of a file for one on Windows and macOS. */
export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  const key = (of: vscode.Uri): string => (process.platform === 'linux' ? String(of) : String(of).toLowerCase());
  const wanted = key(uri);
  return vscode.workspace.textDocuments.find((document) => key(document.uri) === wanted);
}

/** Replaces only the lines between the first difference and the last, so cursors and folds elsewhere stay. */
function smallestEdit(document: vscode.TextDocument, wanted: string): vscode.TextEdit {
  const [old, next] = [document.getText(), wanted].map((text) => text.split(/(?<=\n)/)) as [string[], string[]];
  const most = Math.min(old.length, next.length);
  let start = 0;
  let end = 0;
  while (start < most && old[start] === next[start]) start++;
  while (end < most - start && old.at(-1 - end) === next.at(-1 - end)) end++;
  const range = document.validateRange(new vscode.Range(start, 0, old.length - end, 0));
  return vscode.TextEdit.replace(range, next.slice(start, next.length - end).join(''));
}
