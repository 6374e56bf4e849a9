import { isUnder, type Tree, type Version } from './snapshot.ts';
import type { Store } from './store.ts';
import { type Difference, MODE, parseRaw } from './trees.ts';

export interface Change {
  path: string;
  oldPath?: string;
  change: 'added' | 'modified' | 'deleted' | 'renamed';
  kind: 'file' | 'link' | 'submodule';
  /** Both are 0 for a binary file. */
  added: number;
  removed: number;
  binary: boolean;
  /** The file's unified diff, with its header, if that was asked for. */
  patch?: string;
}

export interface CompareOptions {
  renames?: boolean;
  patch?: boolean;
  /** Lines of context in a patch. */
  context?: number;
}

export async function compare(store: Store, from: Tree, to: Tree, options: CompareOptions = {}): Promise<Change[]> {
  if (from === to) return [];
  const command = ['diff-tree', '-r', '--histogram', options.renames ? '--find-renames' : '--no-renames', from, to];
  const [fields, patchText] = await Promise.all([
    store.git.fields([...command, '-z', '--raw', '--numstat']),
    options.patch ? store.git.run([...command, `--unified=${options.context ?? 3}`]) : '',
  ]);
  const { found, end } = parseRaw(fields);
  // Not /^/m, which would also match after a carriage return inside a file's line.
  const patches = patchText.toString().split(/(?<=\n)(?=diff --git )/);
  let countsAt = end;
  let patchAt = 0;
  return found.map((difference) => {
    const { path, oldPath } = difference;
    const [added = '', removed = ''] = fields[countsAt]!.split('\t');
    countsAt += oldPath ? 3 : 1;
    const counts = { added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-' };
    const change: Change = { path, ...(oldPath && { oldPath }), ...describe(difference), ...counts };
    if (options.patch) change.patch = patches.slice(patchAt, (patchAt += changesKind(difference) ? 2 : 1)).join('');
    return change;
  });
}

function describe({ oldPath, from, to }: Difference): Pick<Change, 'change' | 'kind'> {
  const kind = kindOf((to ?? from)!.mode);
  if (oldPath) return { change: 'renamed', kind };
  if (from && to) return { change: 'modified', kind };
  return { change: to ? 'added' : 'deleted', kind };
}

function kindOf(mode: string): Change['kind'] {
  if (mode === MODE.link) return 'link';
  return mode === MODE.submodule ? 'submodule' : 'file';
}

/** Git prints such a change as a deletion and then an addition. */
function changesKind({ from, to }: Difference): boolean {
  return !!from && !!to && kindOf(from.mode) !== kindOf(to.mode);
}

/** A file that one snapshot left out is missing from its tree, but was neither created nor deleted. */
export function seenByBoth(from: Version, to: Version): (path: string, inFrom: boolean, inTo: boolean) => boolean {
  const [fromLeftOut, toLeftOut] = [from, to].map(({ leftOut }) => new Set(leftOut?.map(({ path }) => path)));
  return (path, inFrom, inTo) => (inFrom || !isUnder(path, fromLeftOut!)) && (inTo || !isUnder(path, toLeftOut!));
}

export async function changesBetween(store: Store, from: Version, to: Version): Promise<Change[]> {
  const seen = seenByBoth(from, to);
  const changes = await compare(store, from.tree, to.tree);
  return changes.filter(({ path, change }) => seen(path, change !== 'added', change !== 'deleted'));
}
