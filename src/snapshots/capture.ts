// Takes a snapshot of a folder. An index remembers each file's size and times, so only what changed is read.
import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, realpath, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { notWritten } from '../disk/replace-file.ts';
import { digest, ifPresent, ignoresCase, namesIn, readRecord, writeRecord } from './disk.ts';
import { DiskFull, GitError } from './git.ts';
import { type IndexState, updateIndex } from './index-update.ts';
import { type Queue, queue } from './queue.ts';
import type { Snapshot } from './snapshot.ts';
import { markUsed, type Store, temporaryFile, workingGit } from './store.ts';

/** `index` names the index file that goes with the state, so that one rename replaces both. */
export type StoredState = IndexState & { index: string };

const queues = new Map<string, Queue>();

export function indexHome(store: Store, dir: string): string {
  return join(store.dir, 'indexes', digest(dir));
}

export async function capture(store: Store, folder = store.folder): Promise<Snapshot> {
  const dir = await realpath(folder);
  const home = indexHome(store, dir);
  if (!queues.has(home)) queues.set(home, queue());
  const orElse = (fresh: boolean) => (error: unknown) =>
    error instanceof GitError || error instanceof SyntaxError ? captureOnce(store, dir, fresh) : Promise.reject(error);
  // Captures could run side by side, but one that waits has little left to do. Git gives up on a file that is cut
  // short while it reads it, so try again, and at last without an index that a power cut may have damaged.
  return queues.get(home)!(() => captureOnce(store, dir, false).catch(orElse(false)).catch(orElse(true)));
}

async function captureOnce(store: Store, dir: string, fresh: boolean): Promise<Snapshot> {
  const home = indexHome(store, dir);
  const draft = temporaryFile(store);
  const started = new Date();
  try {
    const last = fresh ? null : await copyLastIndex(home, draft);
    // Git has looked only at the store's disk. If it were wrong, a change of case would count as a new file.
    const ignoreCase = await ignoresCase(dir);
    const config = ignoreCase === undefined ? undefined : { 'core.ignoreCase': String(ignoreCase) };
    const { snapshot, state } = await updateIndex(store, dir, workingGit(store, dir, draft).in(dir, {}, config), last);
    await markUsed(store, snapshot.tree);
    if (state) {
      const index = randomUUID();
      // Git compares whole seconds, and rereads only the files that are as new as the index. By the time of its
      // writing it would miss one that was changed again in the second in which it was read.
      await utimes(draft, started, started);
      await mkdir(home, { recursive: true });
      await rename(draft, join(home, index));
      await writeRecord(join(home, 'state.json'), { ...state, index });
      if (last) await rm(join(home, last.index), { force: true });
    }
    return snapshot;
  } catch (error) {
    if (error instanceof DiskFull) await removeUnfinishedPacks(store);
    throw notWritten(store.dir, error);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Git leaves them, and they hold the last free bytes of the user's disk. */
async function removeUnfinishedPacks(store: Store): Promise<void> {
  const packs = join(store.dir, 'objects', 'pack');
  for (const name of await namesIn(packs)) if (name.startsWith('tmp_')) await rm(join(packs, name), { force: true });
}

async function copyLastIndex(home: string, draft: string): Promise<StoredState | null> {
  // Another window may replace the index between the two reads.
  for (let tries = 0; tries < 3; tries++) {
    const state = await readRecord<StoredState>(join(home, 'state.json'));
    if (!state) break;
    const index = join(home, state.index);
    const info = await ifPresent(stat(index));
    if (!info || (await ifPresent(copyFile(index, draft))) === null) continue;
    // Git rereads the files that are as new as the index, so the copy must not seem newer.
    await utimes(draft, info.atime, Math.floor(info.mtimeMs - 1) / 1000);
    return state;
  }
  return null;
}
