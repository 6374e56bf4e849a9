// Carries the change between two versions onto files that may have moved on. An undo is a merge from after to before.
import { seenByBoth } from './compare.ts';
import { type FileState, sameState } from './files.ts';
import { type Labels, mergeText } from './lines.ts';
import { isExecutable, modeLookup, updateModes } from './modes.ts';
import type { Version } from './snapshot.ts';
import type { Store } from './store.ts';
import { differences, editTree, MODE, readBlobs, type TreeEntry } from './trees.ts';

export interface FileChange {
  path: string;
  from: FileState | null;
  to: FileState | null;
}

export interface Merged {
  /** On a conflict, this lets the incoming change win. */
  result: FileState | null;
  /** `marked` is the file with conflict markers, where both sides are text. */
  conflict?: { marked: Buffer | null };
}

/** Both sides of each file that differs, or of those at `paths`. */
export async function readChanges(store: Store, from: Version, to: Version, paths?: string[]): Promise<FileChange[]> {
  if (paths?.length === 0) return [];
  const wanted = paths && new Set(paths);
  const seen = seenByBoth(from, to);
  const changed = (await differences(store, from.tree, to.tree, paths)).filter(
    (each) =>
      (wanted?.has(each.path) ?? true) &&
      seen(each.path, !!each.from, !!each.to) &&
      ![each.from?.mode, each.to?.mode].includes(MODE.submodule),
  );
  const ids = changed.flatMap((each) => [each.from?.id ?? [], each.to?.id ?? []].flat());
  const blobs = await readBlobs(store, ids);
  const [fromModes, toModes] = [modeLookup(from.modes), modeLookup(to.modes)];
  const stateOf = (entry: TreeEntry | null, path: string, modeOf: typeof toModes): FileState | null => {
    if (!entry) return null;
    const link = entry.mode === MODE.link;
    return { bytes: blobs.get(entry.id)!, link, mode: link ? 0 : modeOf(path, entry.mode === MODE.executable) };
  };
  return changed.map(({ path, ...sides }) => ({
    path,
    from: stateOf(sides.from, path, fromModes),
    to: stateOf(sides.to, path, toModes),
  }));
}

export function mergeFile({ from, to }: Omit<FileChange, 'path'>, current: FileState | null, labels?: Labels): Merged {
  if (sameState(current, from) || sameState(current, to)) return { result: to };
  if (sameState(from, to)) return { result: current };
  const same = (a: FileState | null, b: FileState | null): boolean => !!a && sameState(a, b && { ...b, mode: a.mode });
  if (!current || !to) return same(current, from) ? { result: to } : { result: to, conflict: { marked: null } };

  const mode = from?.mode === to.mode && !current.link ? current.mode : to.mode;
  if (same(current, from) || same(current, to)) return { result: { ...to, mode } };
  if (same(from, to) && !current.link) return { result: { ...current, mode } };
  if (![current, to, from].every(isText)) return { result: to, conflict: { marked: null } };
  // Latin-1 maps bytes to characters one to one, so that any encoding passes through unchanged.
  const [base = '', ours = '', theirs = ''] = [from, current, to].map((state) => state?.bytes.toString('latin1'));
  const { text, marked } = mergeText(base, ours, theirs, labels);
  const result = { bytes: Buffer.from(text, 'latin1'), mode, link: false };
  return marked === null ? { result } : { result, conflict: { marked: Buffer.from(marked, 'latin1') } };
}

export function isText(state: FileState | null): boolean {
  return !state || (!state.link && !state.bytes.includes(0));
}

/** Stores the states as a version: `base` with each path set to its state. */
export async function versionWith(
  store: Store,
  base: Version,
  states: Map<string, FileState | null>,
): Promise<Version> {
  const edits = Array.from(states, ([path, state]) => ({
    path,
    to: state && { mode: treeMode(state), bytes: state.bytes },
  }));
  const bits = new Map(Array.from(states, ([path, state]) => [path, !state || state.link ? null : state.mode]));
  return { tree: await editTree(store, base.tree, edits), modes: updateModes(base.modes, [], bits) };
}

function treeMode({ link, mode }: FileState): string {
  if (link) return MODE.link;
  return isExecutable(mode) ? MODE.executable : MODE.file;
}
