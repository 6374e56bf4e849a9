// A pasted or dropped file arrives as bytes, with no path. One that cannot go inside a prompt gets a path here.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { makeFolder } from '../../disk/make-folder.ts';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import { baseName } from '../../model/format.ts';
import type { Attachment } from '../../model/thread.ts';
import { fileAttachment, IMAGE_TYPES } from './files.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

interface Pasted {
  name: string;
  mimeType: string;
  data: string;
}

export function pastedFolder(storage: string, chatId = ''): string {
  return path.join(storage, 'pasted', chatId);
}

export async function pastedAttachment(storage: string, chatId: string, pasted: Pasted): Promise<Attachment> {
  const { name, mimeType, data } = pasted;
  const label = baseName(name).replace(/[<>:"/\\|?*\p{Cc}]|^\.+$/gu, '_') || 'pasted';
  const bytes = Buffer.from(data, 'base64');
  if ([...IMAGE_TYPES.values()].includes(mimeType) && bytes.length > 0 && bytes.length <= CONTEXT_LIMITS.image) {
    return { id: randomUUID(), label, icon: 'file-media', content: { type: 'image', mimeType, data } };
  }
  await dropOld(pastedFolder(storage));
  const file = path.join(pastedFolder(storage, chatId), randomUUID(), label);
  await makeFolder(path.dirname(file));
  await fs.writeFile(file, bytes, { mode: 0o600 });
  return fileAttachment(vscode.Uri.file(file));
}

async function dropOld(root: string): Promise<void> {
  for (const name of await fs.readdir(root).catch(() => [])) {
    const folder = path.join(root, name);
    const stat = await fs.stat(folder).catch(() => undefined);
    if (stat && stat.mtimeMs < Date.now() - KEPT_MS) await fs.rm(folder, { recursive: true, force: true });
  }
}
