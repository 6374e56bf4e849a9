// Lays trees out as folders of real files, which share nothing with the user's repository or the store.
import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { indexHome } from './capture.ts';
import { ifPresent, inBatches, isRunning, namesIn } from './disk.ts';
import { readState, writeFiles } from './files.ts';
import { readChanges } from './merge.ts';
import type { Tree } from './snapshot.ts';
import { keepExactBytes, markUsed, plainGit, type Store, workingGit } from './store.ts';
import { differences } from './trees.ts';

export interface BorrowedCopy {
  dir: string;
  /** Call it once nothing runs in the copy any more. It clears away what was written there, and never rejects. */
  release(): Promise<void>;
}

// Each copy is `copies/<name>/` with its `files`, its `index` and one marker: `idle-<tree>` or `busy-<pid>`.
// Renaming the marker claims the copy, and only one window's rename can succeed.
const BUSY = `busy-${process.pid}`;
const FEW_FILES = 100;

/** A copy of `tree` for one user at a time. A copy that was released before is brought up to date and lent again. */
export async function borrowCopy(store: Store, tree: Tree): Promise<BorrowedCopy> {
  const idle = await claimIdleCopy(store);
  const home = idle?.home ?? join(store.dir, 'copies', randomUUID().slice(0, 8));
  const dir = join(home, 'files');
  const git = workingGit(store, dir, join(home, 'index'));
  try {
    if (!idle) {
      await mkdir(dir, { recursive: true });
      await writeFile(join(home, BUSY), '');
      await initRepository(store, dir);
    }
    const few = idle && (await differences(store, idle.tree, tree)).length <= FEW_FILES;
    if (few) await rewrite(store, dir, idle.tree, tree);
    else await git.run(['read-tree', '-u', '--reset', tree]);
  } catch (error) {
    await removeFolder(home);
    if (idle) return borrowCopy(store, tree);
    throw error;
  }

  const scrub = async (): Promise<void> => {
    await removeFolder(join(dir, '.git'));
    await git.run(['read-tree', '-u', '--reset', await markUsed(store, tree)]);
    await git.run(['clean', '-ffdxq']);
    await initRepository(store, dir);
    await rename(join(home, BUSY), join(home, `idle-${tree}`));
  };
  let released: Promise<void> | undefined;
  return { dir, release: () => (released ??= scrub().catch(() => removeFolder(home).catch(() => {}))) };
}

/** Leaves the copy's index behind, which saves most of the time. The scrub after use brings it up to date. */
async function rewrite(store: Store, dir: string, from: Tree, to: Tree): Promise<void> {
  const changes = await readChanges(store, { tree: from }, { tree: to });
  const writes = await inBatches(changes, async ({ path, to: result }) => ({
    path,
    result,
    current: await readState(dir, path),
  }));
  await writeFiles(dir, writes, { durable: false });
}

async function claimIdleCopy(store: Store): Promise<{ home: string; tree: Tree } | null> {
  for (const name of await namesIn(join(store.dir, 'copies'))) {
    const home = join(store.dir, 'copies', name);
    const marker = (await namesIn(home)).find((each) => each.startsWith('idle-'));
    if (marker && (await ifPresent(rename(join(home, marker), join(home, BUSY)))) !== null) {
      return { home, tree: marker.slice('idle-'.length) };
    }
  }
  return null;
}

/** Removes the copies of windows that are gone, and all idle ones but `spare`. */
export async function pruneCopies(store: Store, spare: number): Promise<void> {
  let idle = 0;
  for (const name of await namesIn(join(store.dir, 'copies'))) {
    const home = join(store.dir, 'copies', name);
    for (const marker of await namesIn(home)) {
      const [state, pid] = marker.split('-');
      const unwanted = (state === 'idle' && ++idle > spare) || (state === 'busy' && !isRunning(Number(pid)));
      if (unwanted && (await ifPresent(rename(join(home, marker), join(home, BUSY)))) !== null)
        await removeFolder(home);
    }
  }
}

/** A lasting copy at `dir`: a repository of its own, with `tree` as its one commit. */
export async function createCopy(store: Store, tree: Tree, dir: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  await initRepository(store, dir);
  const own = plainGit(dir);
  await keepExactBytes(join(dir, '.git'));
  // The copy borrows the store's objects for just as long as it takes to pack its own.
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(store.dir, 'objects')) };
  const pack = join('.git', 'objects', 'pack', 'pack');
  await own.run(['pack-objects', '--quiet', '--revs', '--window=0', pack], { input: `${tree}\n`, env });
  const commit = await own.text(['commit-tree', '-m', 'The working tree when this copy was made', tree]);
  await own.run(['reset', '--quiet', '--hard', commit]);
}

export async function removeCopy(store: Store, dir: string): Promise<void> {
  await removeFolder(indexHome(store, (await ifPresent(realpath(dir))) ?? dir));
  await removeFolder(dir);
}

/** With a repository of its own, git in the copy cannot find one in a folder above. */
async function initRepository(store: Store, dir: string): Promise<void> {
  await plainGit(dir).run(['init', '--quiet', '--template=', `--object-format=${store.objectFormat}`]);
}

export async function removeFolder(dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
}
