// A file as an attachment: its text or picture if that is small, and otherwise a link for the agent to follow.
import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import { baseName } from '../../model/format.ts';
import type { Attachment } from '../../model/thread.ts';
import { editorFiles, openDocument } from '../editor-files.ts';
import { isUnsaved } from '../unsaved.ts';
import { textContent } from './sources.ts';

/** The kinds of picture that every model takes. */
export const IMAGE_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.gif', 'image/gif'],
  ['.webp', 'image/webp'],
]);

export async function fileAttachment(uri: vscode.Uri): Promise<Attachment> {
  const id = uri.toString();
  const label = baseName(uri.path);
  const link = { type: 'link', name: label, uri: id } as const;
  const asText = (text: string): Attachment => ({ id, label, icon: 'file', content: textContent(uri, label, text) });
  if (uri.scheme === 'http' || uri.scheme === 'https') {
    const address = uri.toString(true);
    return { id, label: uri.authority, icon: 'globe', content: { type: 'link', name: address, uri: address } };
  }
  const open = openDocument(uri);
  if (open && isUnsaved(open)) return asText(open.getText());
  if (uri.scheme !== 'file') return asText((await vscode.workspace.openTextDocument(uri)).getText());

  const stat = await fs.stat(uri.fsPath).catch(() => undefined);
  if (!stat) throw new Error(`There is no file ${uri.fsPath}.`);
  if (stat.isDirectory()) return { id, label: `${label}/`, icon: 'folder', content: link };
  const mimeType = IMAGE_TYPES.get(path.extname(label).toLowerCase());
  if (mimeType && stat.isFile() && stat.size > 0 && stat.size <= CONTEXT_LIMITS.image) {
    const data = await fs.readFile(uri.fsPath, 'base64');
    return { id, label, icon: 'file-media', content: { type: 'image', mimeType, data } };
  }
  // The editor refuses to decode what looks binary.
  const small = !mimeType && stat.size <= CONTEXT_LIMITS.text;
  const text = small ? await editorFiles.read(uri.fsPath).catch(() => undefined) : undefined;
  return text === undefined ? { id, label, icon: 'link', content: link } : asText(text);
}
