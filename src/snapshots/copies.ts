// Lays trees out as folders of real files, which share nothing with the user's repository or the store.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRunning } from '../disk/is-running.ts';
import { indexHome } from './capture.ts';
import { ifPresent, inBatches, namesIn } from './disk.ts';
import { readState, writeFiles } from './files.ts';
import { readChanges } from './merge.ts';
import { onLoan } from './objects.ts';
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

/** The folder comes first and its files later, so that a program can start there meanwhile. */
export interface ReservedCopy extends BorrowedCopy {
  /** Call it at most once, and let it settle before `release`. */
  fill(tree: Tree): Promise<void>;
}

/** A copy for one user at a time. One that was released before is lent again, with its old files until it is filled. */
export async function reserveCopy(store: Store): Promise<ReservedCopy> {
  const { home, tree: old } = (await claimIdleCopy(store)) ?? (await newCopy(store));
  const dir = join(home, 'files');
  const index = join(home, 'index');
  const git = workingGit(store, dir, index);
  let held = old;
  const checkOut = (tree: Tree): Promise<unknown> => git.run(['read-tree', '-u', '--reset', tree]);

  const fill = async (tree: Tree): Promise<void> => {
    held = null;
    try {
      const few = old && (await differences(store, old, tree)).length <= FEW_FILES;
      await (few ? rewrite(store, dir, old, tree) : checkOut(tree));
    } catch (error) {
      if (!old) throw error;
      // The old tree may have been pruned, or its files tampered with.
      await rm(index, { force: true });
      for (const name of await namesIn(dir)) if (name !== '.git') await removeFolder(join(dir, name));
      await checkOut(tree);
    }
    held = await markUsed(store, tree);
  };
  const scrub = async (): Promise<void> => {
    if (!held) return removeFolder(home);
    await removeFolder(join(dir, '.git'));
    await checkOut(held);
    await git.run(['clean', '-ffdxq']);
    await initRepository(store, dir);
    await rename(join(home, BUSY), join(home, `idle-${held}`));
  };
  let released: Promise<void> | undefined;
  return { dir, fill, release: () => (released ??= scrub().catch(() => removeFolder(home).catch(() => {}))) };
}

async function newCopy(store: Store): Promise<{ home: string; tree: null }> {
  const home = join(store.dir, 'copies', randomUUID().slice(0, 8));
  try {
    await mkdir(join(home, 'files'), { recursive: true });
    await writeFile(join(home, BUSY), '');
    await initRepository(store, join(home, 'files'));
    return { home, tree: null };
  } catch (error) {
    await removeFolder(home);
    throw error;
  }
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
    // A cleaner of old files may have been through it.
    if (marker && existsSync(join(home, 'files')) && (await claim(home, marker))) {
      return { home, tree: marker.slice('idle-'.length) };
    }
  }
  return null;
}

async function claim(home: string, marker: string): Promise<boolean> {
  return (await ifPresent(rename(join(home, marker), join(home, BUSY)))) !== null;
}

/** Removes the copies of windows that are gone, and all idle ones but `spare`. */
export async function pruneCopies(store: Store, spare: number): Promise<void> {
  let idle = 0;
  for (const name of await namesIn(join(store.dir, 'copies'))) {
    const home = join(store.dir, 'copies', name);
    for (const marker of await namesIn(home)) {
      const [state, pid] = marker.split('-');
      const unwanted = (state === 'idle' && ++idle > spare) || (state === 'busy' && !isRunning(Number(pid)));
      if (unwanted && (await claim(home, marker))) await removeFolder(home);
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
  const env = onLoan(join(store.dir, 'objects'));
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
