// Tells checkpoints what the user does to files in the editor while an agent works, so that undo leaves it alone.
import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Checkpoints } from '../../jobs/checkpoints/checkpoints.ts';
import { type FileState, readState, sameState } from '../../snapshots/files.ts';
import { isUnsaved } from '../unsaved.ts';
import { isAgentWriting, witnessAgentWrites } from './authorship.ts';
import { bytesOf, realFile } from './desk.ts';

/** A save that fails is never reported. */
const SAVE_MS = 3000;

export function watchUserEdits(checkpoints: Checkpoints): vscode.Disposable {
  const saving = new WeakMap<vscode.TextDocument, { file: string; was: FileState | null; done(): void }>();

  const look = async (uri: vscode.Uri): Promise<{ file: string; was: FileState | null } | null> => {
    const file = await realFile(uri);
    if (file === null || !checkpoints.watches(file)) return null;
    return { file, was: await onDisk(file) };
  };
  const note = (file: string, from: FileState | null, to: FileState | null): void => {
    if (!sameState(from, to)) checkpoints.noteUserEdit(file, from, to);
  };

  const willSave = async (document: vscode.TextDocument): Promise<void> => {
    saving.delete(document);
    const seen = isAgentWriting(document.uri) ? null : await look(document.uri);
    if (!seen) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    saving.set(document, { ...seen, done: resolve });
    checkpoints.expectUserEdit(seen.file, Promise.race([promise, setTimeout(SAVE_MS)]));
  };
  const didSave = async (document: vscode.TextDocument): Promise<void> => {
    const save = saving.get(document);
    saving.delete(document);
    if (!save) return;
    // The agent may write to the disk at any time, so that is read only if the user has typed on.
    const saved = isUnsaved(document) ? onDisk(save.file) : withText(save.was, document);
    await saved.then((now) => note(save.file, save.was, now)).finally(() => save.done());
  };
  const created = async (uri: vscode.Uri): Promise<void> => {
    if (isAgentWriting(uri)) return;
    const seen = await look(uri);
    if (seen?.was) checkpoints.noteUserEdit(seen.file, null, seen.was);
    else await moved(uri);
  };
  const moved = async (uri: vscode.Uri): Promise<void> => {
    const file = await realFile(uri);
    if (file !== null) checkpoints.noteUserMove(file);
  };
  const each = (uris: readonly vscode.Uri[], note: typeof moved): void => void Promise.allSettled(uris.map(note));

  // An agent's write saves the user's unsaved text along with its own.
  const typedIn = new WeakSet<vscode.TextDocument>();
  witnessAgentWrites(async (document) => {
    typedIn.delete(document);
    const seen = await look(document.uri);
    if (!seen) return undefined;
    const { file, was } = seen;
    return async ({ from, to, wasDirty }) => {
      if (wasDirty) note(file, was, await withText(was, document, from));
      // With no key pressed meanwhile, what else has changed with the save is the formatting of the agent's text.
      if (typedIn.has(document)) note(file, await withText(was, document, to), await onDisk(file));
    };
  });
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(
      ({ kind, textEditor }) =>
        kind === vscode.TextEditorSelectionChangeKind.Keyboard && typedIn.add(textEditor.document),
    ),
    vscode.workspace.onWillSaveTextDocument((event) => event.waitUntil(willSave(event.document))),
    vscode.workspace.onDidSaveTextDocument(didSave),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => each([uri], moved)),
    vscode.workspace.onDidCreateFiles(({ files }) => each(files, created)),
    vscode.workspace.onDidDeleteFiles(({ files }) => each(files, moved)),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      each(
        files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]),
        moved,
      ),
    ),
  );
}

function onDisk(file: string): Promise<FileState | null> {
  return readState(dirname(file), basename(file));
}

async function withText(was: FileState | null, document: vscode.TextDocument, text?: string): Promise<FileState> {
  return { mode: 0o644, ...was, link: false, bytes: await bytesOf(document, text) };
}
