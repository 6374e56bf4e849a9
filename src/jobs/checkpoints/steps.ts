// Turns "undo this" and "redo this" into changes to files.
import { isDeepStrictEqual } from 'node:util';
import { sameState } from '../../snapshots/files.ts';
import { mergeFile, readChanges, versionWith } from '../../snapshots/merge.ts';
import { findRepository } from '../../snapshots/repository.ts';
import type { Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import type { Outcome, Step } from './apply.ts';
import { type ChangeSet, loadChangeSet, type Mark, type TrackedFile, type UndoRecord } from './change-set.ts';
import { FileHunks } from './hunks.ts';

/** A whole change set, one of its files, or one hunk of that file. */
export interface Selection {
  id: string;
  path?: string;
  hunk?: number;
}

interface Loaded {
  set: ChangeSet;
  store: Store;
}

/** A step that also changes a file's marks. */
export interface Remarking extends Step {
  owner: Loaded;
  file: TrackedFile;
  marks: Mark[];
}

/** What it takes to undo a selection. */
export async function undoSteps(
  storage: string,
  { id, path, hunk }: Selection,
  keptToo: boolean,
): Promise<Remarking[]> {
  const owner = await loadChangeSet(storage, id);
  const { set, store } = owner;
  const selected = filesAt(set, path);
  const onlyOpen = !keptToo && selected.some(({ marks }) => marks.includes('open'));
  const undoable: Mark[] = onlyOpen ? ['open'] : ['open', 'kept'];
  const files = new Map(
    selected.flatMap((file) => (file.marks.some((mark) => undoable.includes(mark)) ? [[file.path, file]] : [])),
  );
  const movedSince = set.head !== null && (await headOf(set.folder)) !== set.head;
  return (await readChanges(store, set.before, set.after, [...files.keys()])).map((change) => {
    const file = files.get(change.path)!;
    const hunks = hunk === undefined && file.marks.length === 1 ? null : new FileHunks(change);
    const old = hunks?.spread(file.marks) ?? file.marks;
    const marks = remarked(old, undoable, 'undone', hunk);
    const [from, to] = hunks ? [hunks.stateAt(old), hunks.stateAt(marks)] : [change.to, change.from];
    // Someone who undoes a single hunk is looking at it, and can tell whose it is.
    const doubt = hunk === undefined ? (file.doubt ?? (movedSince ? 'headMoved' : undefined)) : undefined;
    return { folder: set.folder, path: change.path, from, to, doubt, owner, file, marks };
  });
}

/** What it takes to bring back all that was undone of a selection, or what one undo took away. */
export async function redoSteps(
  storage: string,
  { id, path }: Selection,
  undoId?: string,
): Promise<(Remarking & { undo: UndoRecord })[]> {
  const owner = await loadChangeSet(storage, id);
  const { set, store } = owner;
  const files = new Map(filesAt(set, path).map((file) => [file.path, file]));
  const latest = new Map(set.files.map((file) => [file.path, file.marks]));
  const steps = [];
  // A later undo of the same file builds on the one to take back, so it has to go first.
  const first = undoId === undefined ? 0 : set.undos.findIndex((undo) => undo.id === undoId);
  const named = new Set(set.undos[first]?.files.map((each) => each.path));
  for (const undo of set.undos.slice(Math.max(first, 0)).reverse()) {
    const own = undo.files.filter((each) => files.has(each.path) && (undoId === undefined || named.has(each.path)));
    const changes = await readChanges(
      store,
      undo.now,
      undo.was,
      own.map((each) => each.path),
    );
    const byPath = new Map(changes.map((change) => [change.path, change]));
    for (const { path: each, marks: earlier } of own) {
      // What was kept in the meantime stays kept.
      const marks = latest.get(each)!.map((mark, at) => (mark === 'undone' ? (earlier[at] ?? earlier[0]!) : mark));
      latest.set(each, marks);
      const change = byPath.get(each) ?? { path: each, from: null, to: null };
      steps.push({ ...change, folder: set.folder, owner, file: files.get(each)!, marks, undo });
    }
  }
  return steps;
}

/**
 * An undo that failed or was killed has left its record, but not its marks. This one takes its place, and with it
 * the files that it had got to, so that Redo brings those back too.
 */
export function withUnfinishedUndo(set: ChangeSet, outcomes: Outcome<Remarking>[]): Outcome<Remarking>[] {
  const marksNow = new Map(outcomes.map(({ step }) => [step.path, step.file.marks]));
  const begun = new Set<string>();
  for (const undo of set.undos) {
    const unfinished = new Set(undo.files.filter(({ path, marks }) => isDeepStrictEqual(marks, marksNow.get(path))));
    for (const { path } of unfinished) begun.add(path);
    undo.files = undo.files.filter((file) => !unfinished.has(file));
  }
  return outcomes.map((outcome) => {
    const { step, was, now } = outcome;
    if (!begun.has(step.path) || !sameState(was, now)) return outcome;
    const { result, conflict } = mergeFile({ from: step.to, to: step.from }, now);
    return conflict ? outcome : { step, was: result, now };
  });
}

export function filesAt({ files }: ChangeSet, path?: string): TrackedFile[] {
  return path === undefined ? files : files.filter((file) => file.path === path);
}

export function remarked(marks: Mark[], from: Mark[], to: Mark, hunk?: number): Mark[] {
  return marks.map((mark, index) => ((hunk ?? index) === index && from.includes(mark) ? to : mark));
}

export async function headOf(folder: string): Promise<string | null> {
  return (await findRepository(folder))?.head ?? null;
}

/** Stores the files as they are before the steps, and as they will be after. */
export async function sidesOf(store: Store, outcomes: Outcome<Step>[]): Promise<Pick<UndoRecord, 'was' | 'now'>> {
  const side = (key: 'was' | 'now'): Promise<Version> =>
    versionWith(store, { tree: store.emptyTree }, new Map(outcomes.map((each) => [each.step.path, each[key]])));
  return { was: await side('was'), now: await side('now') };
}
