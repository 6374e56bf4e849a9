// The ways that something gets into a chat's composer, other than `@`.
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Chat } from '../../chats/chat.ts';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import { Inapplicable } from '../../model/failure.ts';
import type { Attachment } from '../../model/thread.ts';
import { fenced } from '../../model/transcript.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { fileAttachment } from './files.ts';
import { terminalOutput } from './mentions.ts';
import { selectionAttachment } from './sources.ts';

const Given = z.object({
  text: z.string().optional(),
  attachment: z
    .object({ id: z.string(), label: z.string(), icon: z.string(), content: z.looseObject({ type: z.string() }) })
    .optional(),
});

export function attach(chat: Chat, attachment: Attachment): void {
  requireRoom(chat, [attachment.id]);
  if (chat.selection?.id === attachment.id) chat.update({ selection: undefined });
  chat.attach(attachment);
}

/** One that cannot be read is reported, and the others are still attached. */
export async function attachFiles({ log }: Parley, chat: Chat, uris: vscode.Uri[]): Promise<void> {
  requireRoom(chat, uris.map(String));
  for (const uri of uris) await reporting(log, async () => attach(chat, await fileAttachment(uri)));
}

/** `target` and `selected` are what a menu passes: a file and the explorer's selection, or a terminal. */
export async function addToChat(parley: Parley, target?: unknown, selected?: unknown): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const isOfEditor =
    !target || (target instanceof vscode.Uri && !selected && String(target) === String(editor?.document.uri));
  let given: { attachment?: Attachment; text?: string; uris?: vscode.Uri[] };
  if (isOfEditor) {
    const uri = editor?.document.uri ?? uriOfTab();
    if (!uri) throw new Inapplicable('Open a file or select some text first.');
    const attachment = editor && selectionAttachment(editor);
    given = attachment ? { attachment } : { uris: [uri] };
  } else if (target instanceof vscode.Uri) {
    given = { uris: Array.isArray(selected) && selected.length > 0 ? (selected as vscode.Uri[]) : [target] };
  } else if (typeof target === 'object' && 'creationOptions' in target) {
    given = { attachment: terminalOutput(target as vscode.Terminal) };
  } else if (Given.safeParse(target).success) given = target;
  else throw new Error('Add to Chat takes a file, or { attachment, text }.');

  const chat = await parley.chats.currentOrNew();
  if (given.attachment) attach(chat, given.attachment);
  await attachFiles(parley, chat, given.uris ?? []);
  if (given.text) chat.compose(given.text);
  await parley.chats.reveal(chat);
}

/** The editor gives a terminal's selection to extensions only through the clipboard. */
export async function addTerminalSelection(parley: Parley): Promise<void> {
  const { clipboard } = vscode.env;
  const before = await clipboard.readText();
  await clipboard.writeText('');
  let selected: string;
  try {
    await vscode.commands.executeCommand('workbench.action.terminal.copySelection');
    selected = (await clipboard.readText()).slice(-CONTEXT_LIMITS.text);
  } finally {
    await clipboard.writeText(before);
  }
  if (!selected) throw new Inapplicable('Select some text in the terminal first.');
  const content = { type: 'text', text: `From the terminal:\n${fenced(selected)}` };
  await addToChat(parley, {
    attachment: { id: crypto.randomUUID(), label: 'Terminal selection', icon: 'terminal', content },
  });
}

/** A dropped address names the file as the window sees it, which is remote where this host is. */
export function droppedUri(text: string): vscode.Uri {
  const uri = vscode.Uri.parse(text, true);
  if (uri.scheme === 'vscode-remote') return vscode.Uri.from({ scheme: 'file', path: uri.path });
  // A tab's address may end in its cursor's place.
  return uri.scheme === 'file' ? uri.with({ fragment: '' }) : uri;
}

/** A picture or a notebook has a tab but no text editor. */
function uriOfTab(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputNotebook ? input.uri : undefined;
}

function requireRoom({ unsent }: Chat, ids: string[]): void {
  if (new Set([...unsent.attachments.map(({ id }) => id), ...ids]).size > CONTEXT_LIMITS.attachments) {
    throw new Error(`A message takes at most ${CONTEXT_LIMITS.attachments} attachments. Add their folder instead.`);
  }
}
