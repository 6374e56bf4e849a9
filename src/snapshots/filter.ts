import type { Tree } from './snapshot.ts';
import type { Store } from './store.ts';
import { differences, editTree, MODE, readBlobs } from './trees.ts';

type LeaveOut = (path: string) => boolean;

/** The last answer for each rule and store, so that the next looks only at what has changed. */
const answers = new WeakMap<LeaveOut, Map<Store, { source: Tree; removed: string[] }>>();

/** The tree without the files that `leaveOut` names, and without links that could lead out of it. */
export async function filterTree(
  store: Store,
  tree: Tree,
  leaveOut: LeaveOut,
): Promise<{ tree: Tree; removed: string[] }> {
  if (!answers.has(leaveOut)) answers.set(leaveOut, new Map());
  const known = answers.get(leaveOut)!;
  const last = known.get(store) ?? { source: store.emptyTree, removed: [] };
  // Forgotten until this works, in case the last tree has been pruned.
  known.delete(store);

  const changed = await differences(store, last.source, tree);
  const links = changed.flatMap(({ to }) => (to?.mode === MODE.link ? [to.id] : []));
  const targets = await readBlobs(store, links);
  const paths = new Set(last.removed);
  for (const { path, to } of changed) {
    const escapes = to?.mode === MODE.link && mayLeadOutside(path, targets.get(to.id)!.toString());
    if (to && (escapes || leaveOut(path))) paths.add(path);
    else paths.delete(path);
  }
  const removed = [...paths].sort();
  known.set(store, { source: tree, removed });
  const edits = removed.map((path) => ({ path, to: null }));
  return { tree: await editTree(store, tree, edits), removed };
}

/** A `..` after a name is refused too, since that name may be a link to a higher folder. */
function mayLeadOutside(path: string, target: string): boolean {
  if (/^([\\/]|[a-z]:)/i.test(target)) return true;
  const parts = target.split(/[\\/]/).filter((part) => part !== '' && part !== '.');
  const climbs = parts.lastIndexOf('..') + 1;
  return climbs >= path.split('/').length || parts.slice(0, climbs).some((part) => part !== '..');
}
