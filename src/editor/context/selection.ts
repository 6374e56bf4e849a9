// The chip that follows the editor's selection.
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import type { Chat } from '../../chats/chat.ts';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import type { Attachment } from '../../model/thread.ts';
import type { Parley } from '../parley.ts';
import { isPrivate, selectionAttachment } from './sources.ts';

/** Not settings, logs or other generated documents, which may show credentials. */
const OFFERED_SCHEMES = new Set(['file', 'untitled', 'vscode-notebook-cell']);

interface Selected {
  uri: vscode.Uri;
  range: vscode.Range;
  attachment: Attachment;
}

export function offerSelection({ chats, context }: Parley): void {
  let selected: Selected | undefined;

  function offer(chat: Chat): void {
    const { uri, attachment } = selected ?? {};
    const isItsOwn = uri?.scheme === 'untitled' || chat.session.roots.some((root) => uri && isInside(root, uri.fsPath));
    const isAttached = chat.unsent.attachments.some(({ id }) => id === attachment?.id);
    const selection = isItsOwn && !isAttached ? attachment : undefined;
    if (selection !== chat.selection) chat.update({ selection });
  }

  function look(editor: vscode.TextEditor | undefined): void {
    // With the focus in a chat's tab no editor is active, and the selection that it is about must stay.
    if (!editor && isOpen(selected?.uri)) return;
    const before = selected;
    selected = editor && selectedIn(editor);
    const moved = String(before?.uri) !== String(selected?.uri) || !(selected && before?.range.isEqual(selected.range));
    // A chip that was removed or sent stays away until the selection moves.
    for (const chat of chats.all()) if (moved || chat.selection) offer(chat);
  }

  const lookAgain = (): void => look(vscode.window.activeTextEditor);
  context.subscriptions.push(
    vscode.window.onDidChangeActiveTextEditor(lookAgain),
    vscode.window.onDidChangeTextEditorSelection(lookAgain),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && lookAgain()),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => String(document.uri) === String(selected?.uri) && lookAgain(),
    ),
  );
  chats.on('created', offer);
  lookAgain();
}

function selectedIn(editor: vscode.TextEditor): Selected | undefined {
  const { document, selection: range } = editor;
  if (range.isEmpty || !OFFERED_SCHEMES.has(document.uri.scheme)) return undefined;
  const hasNoPlace = document.uri.scheme !== 'file' && document.getText(range).length > CONTEXT_LIMITS.text;
  const attachment = hasNoPlace || isPrivate(document) ? undefined : selectionAttachment(editor);
  return attachment && { uri: document.uri, range, attachment };
}

function isOpen(uri: vscode.Uri | undefined): boolean {
  return vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && String(input.uri) === String(uri)),
  );
}
