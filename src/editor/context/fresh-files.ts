import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import type { Attachment } from '../../model/thread.ts';
import { openDocument } from '../editor-files.ts';
import { fileAttachment } from './files.ts';

/** A file goes as it is when the message is sent. One that has gone meanwhile goes as it was attached. */
export async function refreshFiles(chat: Chat): Promise<void> {
  const fresh = new Map<string, Attachment | undefined>();
  for (const { id } of chat.unsent.attachments) {
    // A whole file's id is its address. That of some of its lines has a space.
    if (!/^(file|untitled):\S+$/.test(id)) continue;
    const uri = vscode.Uri.parse(id);
    if (uri.scheme === 'file' || openDocument(uri)) fresh.set(id, await fileAttachment(uri).catch(() => undefined));
  }
  chat.setUnsent({ attachments: chat.unsent.attachments.map((old) => fresh.get(old.id) ?? old) });
}
