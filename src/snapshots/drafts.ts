// A new version of a user's file is written beside it first, under a name that says which process is writing it.
import { randomUUID } from 'node:crypto';
import { open, rm, stat, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isRunning } from '../disk/is-running.ts';
import { ifPresent } from './disk.ts';

export interface FileState {
  /** The content, or a link's target. */
  bytes: Buffer;
  /** Permission bits. */
  mode: number;
  link: boolean;
}

const DRAFT = /(?:^|\/)\.parley-(\d+)-[0-9a-f-]{36}\.tmp$/;

export function draftIn(dir: string): string {
  return join(dir, `.parley-${process.pid}-${randomUUID()}.tmp`);
}

export async function writeDraft(draft: string, file: string, state: FileState, durable: boolean): Promise<void> {
  if (state.link) return symlink(state.bytes, draft);
  await using handle = await open(draft, 'wx', 0o600);
  await handle.writeFile(state.bytes);
  if (durable) {
    // In a container the editor often runs as root, on files that are not root's. Others may not change an owner.
    const { uid, gid } = (await ifPresent(stat(file))) ?? (await stat(dirname(draft)));
    await handle.chown(uid, gid).catch(() => {});
  }
  await handle.chmod(state.mode);
  if (durable) await handle.datasync();
}

/** Drafts are no part of a folder. On the way, removes those that a killed window left behind. */
export async function withoutDrafts(dir: string, paths: string[]): Promise<string[]> {
  const others: string[] = [];
  for (const path of paths) {
    const writer = path.endsWith('.tmp') && DRAFT.exec(path)?.[1];
    if (!writer) others.push(path);
    else if (!isRunning(Number(writer))) await rm(join(dir, path), { force: true }).catch(() => {});
  }
  return others;
}
