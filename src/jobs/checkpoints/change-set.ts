// What an agent changed in one folder between two checkpoints, and what the user has since made of it.
import { basename, join } from 'node:path';
import { makeFolder } from '../../disk/make-folder.ts';
import type { ChangedFile } from '../../model/thread.ts';
import type { Change } from '../../snapshots/compare.ts';
import { readRecord, writeRecord } from '../../snapshots/disk.ts';
import type { Version } from '../../snapshots/snapshot.ts';
import { isKept, openStore, type Store } from '../../snapshots/store.ts';

export type Mark = ChangedFile['state'];

/** Why a file's change may not be the agent's alone. */
export type Doubt = 'edited' | 'otherTurn' | 'headMoved' | 'background' | 'interrupted';

export interface TrackedFile extends Omit<ChangedFile, 'state'> {
  /** One for each hunk, or a single one for all of them. */
  marks: Mark[];
  doubt?: Doubt;
}

/** One undo, with the files as they were just before and after it, so that it can be taken back exactly. */
export interface UndoRecord {
  id: string;
  was: Version;
  now: Version;
  /** Each file's marks before the undo. */
  files: { path: string; marks: Mark[] }[];
}

export interface ChangeSet {
  id: string;
  folder: string;
  /** The index, in its thread, of the prompt that led to it. */
  prompt: number;
  /** Holds the user's own edits of that time too, so that it differs from `after` in `files` alone. */
  before: Version;
  after: Version;
  /** The commit that was checked out at the end. */
  head: string | null;
  files: TrackedFile[];
  undos: UndoRecord[];
}

const EXPIRED = 'These changes are no longer kept. Checkpoints last 30 days, or until they take up 2 GB.';

export function recordsDir(storage: string): string {
  return join(storage, 'checkpoints');
}

export async function saveChangeSet(storage: string, set: ChangeSet): Promise<void> {
  await makeFolder(recordsDir(storage));
  await writeRecord(join(recordsDir(storage), `${set.id}.json`), set);
}

export function readChangeSet(storage: string, id: string): Promise<ChangeSet | null> {
  return readRecord<ChangeSet>(join(recordsDir(storage), `${basename(id)}.json`));
}

/** With its store, and only while that still has the files. */
export async function loadChangeSet(storage: string, id: string): Promise<{ set: ChangeSet; store: Store }> {
  const set = await readChangeSet(storage, id);
  if (!set) throw new Error(EXPIRED);
  const store = await openStore(storage, set.folder, set.before.tree);
  if (!isKept(store, set.before.tree) || !isKept(store, set.after.tree)) throw new Error(EXPIRED);
  return { set, store };
}

export function tracked({ path, change, added, removed }: Change, doubt?: Doubt): TrackedFile {
  return { path, change: change === 'renamed' ? 'modified' : change, added, removed, marks: ['open'], doubt };
}

export function stateOf(marks: Mark[]): Mark {
  if (marks.includes('open')) return 'open';
  return marks.includes('kept') ? 'kept' : 'undone';
}

/** The files as a thread lists them. */
export function listed({ files }: ChangeSet): ChangedFile[] {
  return files.map((file) => {
    const { path, change, added, removed } = file;
    return { path, change, added, removed, state: stateOf(file.marks) };
  });
}
