// Follow the Agent: shows each file that it reads or edits, and leaves the focus where it is.
import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import type { Chat } from '../../chats/chat.ts';
import type { Patch } from '../../model/patch.ts';
import { hasSecretName } from '../../model/review/file-kinds.ts';
import type { Location } from '../../model/thread.ts';
import { diffsOf } from '../../model/tool-state.ts';
import type { Parley } from '../parley.ts';

const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;

let stopFollowing: (() => void) | undefined;

/** One chat is followed at a time, since they share the editor. */
export function follow(parley: Parley, chat: Chat, following: boolean): void {
  stopFollowing?.();
  if (!following) return;
  const { session } = chat;
  let wanted: Location | undefined;
  let showing = false;

  async function catchUp(): Promise<void> {
    if (showing) return;
    showing = true;
    for (let next = wanted; next && chat.following; next = wanted) {
      wanted = undefined;
      // A file that is binary, or not there yet, is passed over.
      await show(parley, chat, next).catch(() => {});
    }
    showing = false;
  }

  function onPatch(patch: Patch): void {
    const entry = patch.op === 'add' ? patch.entry : patch.op === 'set' && session.thread.entries[patch.at];
    if (!entry || entry.kind !== 'tool' || !session.conversation) return;
    wanted = entry.locations.at(-1) ?? diffsOf(entry).at(-1) ?? wanted;
    void catchUp();
  }

  const stop = (): void => {
    session.off('patch', onPatch).off('closed', stop);
    takenOver.dispose();
    stopFollowing = undefined;
    chat.update({ following: false });
  };
  // Changing the file under someone who is typing would put their keys in the wrong one.
  const takenOver = vscode.window.onDidChangeTextEditorSelection(
    ({ kind }) => (kind === Keyboard || kind === Mouse) && stop(),
  );
  session.on('patch', onPatch).on('closed', stop);
  stopFollowing = stop;
  chat.update({ following: true });
}

async function show({ chats }: Parley, chat: Chat, { path: named, line }: Location): Promise<void> {
  const { roots } = chat.session;
  const uri = vscode.Uri.file(path.resolve(roots[0], named));
  if (!roots.some((root) => isInside(root, uri.fsPath)) || hasSecretName(uri.path)) return;
  if (!(await fs.stat(uri.fsPath)).isFile()) return;
  const document = await vscode.workspace.openTextDocument(uri);
  if (!chat.following) return;
  const host = chats.viewOf(chat)?.host;
  const viewColumn = host && 'viewColumn' in host ? columnBeside(host.viewColumn) : undefined;
  const editor = await vscode.window.showTextDocument(document, { preserveFocus: true, preview: true, viewColumn });
  if (line) editor.revealRange(new vscode.Range(line - 1, 0, line - 1, 0), vscode.TextEditorRevealType.InCenter);
}

/** The file must not cover the chat's own tab. */
function columnBeside(taken: vscode.ViewColumn | undefined): vscode.ViewColumn {
  return (
    vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== taken)?.viewColumn ?? vscode.ViewColumn.Beside
  );
}
