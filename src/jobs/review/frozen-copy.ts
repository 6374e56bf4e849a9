// The folder that a locked agent works in: a tree's files, less all that it must not see or be configured by.
import { dirname, join } from 'node:path';
import { isAgentConfig } from '../../agents/dialects/index.ts';
import { hasSecretName } from '../../model/review/file-kinds.ts';
import { baseline } from '../../snapshots/baseline.ts';
import { capture } from '../../snapshots/capture.ts';
import { compare } from '../../snapshots/compare.ts';
import { type BorrowedCopy, reserveCopy } from '../../snapshots/copies.ts';
import { filterTree } from '../../snapshots/filter.ts';
import { findRepository } from '../../snapshots/repository.ts';
import { filesWithPrivateKeys } from '../../snapshots/review-keys.ts';
import type { Tree } from '../../snapshots/snapshot.ts';
import { openStore, type Store } from '../../snapshots/store.ts';
import { editTree } from '../../snapshots/trees.ts';

export interface FrozenCopy extends BorrowedCopy {
  /** Settles once it holds its files. An agent's process starts meanwhile. */
  ready: Promise<void>;
  /** The folder that it is a copy of. */
  origin: string;
  /** The folders that hold what was left out of it. */
  hidden: string[];
}

function isWithheld(file: string): boolean {
  return hasSecretName(file) || isAgentConfig(file);
}

/** `secrets` are more files to leave out, which neither name nor content gives away. */
export async function freezeTree(store: Store, tree: Tree, secrets: string[]): Promise<FrozenCopy> {
  const hidden = await hiddenFolders(store);
  const copy = await reserveCopy(store);
  const ready = screened(store, tree, secrets).then((shown) => copy.fill(shown));
  const settled = ready.catch(() => {});
  return { dir: copy.dir, ready, release: () => settled.then(() => copy.release()), origin: store.folder, hidden };
}

async function screened(store: Store, tree: Tree, secrets: string[]): Promise<Tree> {
  const [filtered, keys] = await Promise.all([filterTree(store, tree, isWithheld), filesWithPrivateKeys(store, tree)]);
  const removed = new Set(filtered.removed);
  const edits = [...keys, ...secrets].filter((path) => !removed.has(path)).map((path) => ({ path, to: null }));
  return editTree(store, filtered.tree, edits);
}

/** A linked worktree keeps its history elsewhere, and the store has the secrets that the copy lacks. */
async function hiddenFolders(store: Store): Promise<string[]> {
  const repository = await findRepository(store.folder);
  const history = repository ? [dirname(repository.objects)] : [];
  const root = repository?.root ?? store.folder;
  return [root, ...history.filter((folder) => dirname(folder) !== root), join(store.dir, 'objects')];
}

/** A frozen copy of a folder as it is now. */
export async function freezeFolder(storage: string, folder: string): Promise<FrozenCopy> {
  const store = await openStore(storage, folder);
  const snapshot = await capture(store);
  const { head, tree } = snapshot;
  const changes = head ? await compare(store, await baseline(store, snapshot, head), tree, { renames: true }) : [];
  const renamedSecrets = changes.flatMap(({ path, oldPath }) => (oldPath && hasSecretName(oldPath) ? [path] : []));
  return freezeTree(store, tree, renamedSecrets);
}
