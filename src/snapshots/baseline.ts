// A snapshot holds files as they lie on disk, and a commit as git converted them. This makes the two comparable.
import { seenByBoth } from './compare.ts';
import { narrowedTo } from './git.ts';
import { treeOfCommit } from './history.ts';
import { type Repository, requireRepository } from './repository.ts';
import { isUnder, type Snapshot, type Tree } from './snapshot.ts';
import type { Store } from './store.ts';
import { type Difference, differences, editTree, MODE, readBlobs, type TreeEdit } from './trees.ts';

/** The commit as it would lie on disk: it differs from the snapshot only where the user's git sees a change. */
export async function baseline(
  store: Store,
  snapshot: Snapshot,
  rev: string | null,
  known?: Repository,
): Promise<Tree> {
  if (rev === null) return store.emptyTree;
  const repository = known ?? (await requireRepository(store.folder));
  const committed = await treeOfCommit(store, rev, repository);
  const all = await differences(store, committed, snapshot.tree);
  const tracked = all.filter(({ from }) => from).map(({ path }) => path);
  if (tracked.length === 0) return committed;

  const options = ['-z', '--name-only', '--relative', '--ignore-submodules=all', '--end-of-options'];
  const dirty = new Set(await repository.fields(['diff-index', ...options, rev, ...narrowedTo(tracked)]));
  const nested = new Set(snapshot.repositories);
  const seen = seenByBoth({ tree: committed }, snapshot);
  const isChange = ({ path, from, to }: Difference): boolean =>
    !from || ((dirty.has(path) || isUnder(path, nested)) && seen(path, true, !!to));
  const converted = await withWorkingLineEnds(store, repository, all.filter(isChange));
  return editTree(store, committed, [...all.filter((each) => !isChange(each)), ...converted]);
}

/** Gives the committed side CRLF where git converts line ends and the file on disk has CRLF. */
async function withWorkingLineEnds(store: Store, repository: Repository, changes: Difference[]): Promise<TreeEdit[]> {
  const pairs = changes.flatMap(({ path, from, to }) =>
    from && to && from.mode !== MODE.submodule ? [{ path, from, to }] : [],
  );
  const ids = pairs.flatMap(({ from, to }) => [from.id, to.id]);
  const blobs = await readBlobs(store, ids);
  const unlike = pairs.filter(
    ({ from, to }) => blobs.get(to.id)!.includes('\r\n') && !blobs.get(from.id)!.includes('\r'),
  );
  if (unlike.length === 0) return [];

  const [autocrlf, lines] = await Promise.all([
    repository.text(['config', '--type=bool-or-str', '--default=false', 'core.autocrlf']),
    repository.fields(['ls-files', '-z', '--eol', ...narrowedTo(unlike.map(({ path }) => path))]),
  ]);
  const converts = autocrlf === 'false' ? /^i\/lf +w\/crlf +attr\/text/ : /^i\/lf +w\/crlf +attr\/(?!-text)/;
  const paths = new Set(lines.filter((line) => converts.test(line)).map((line) => line.slice(line.indexOf('\t') + 1)));
  return unlike
    .filter(({ path }) => paths.has(path))
    .map(({ path, from }) => {
      const bytes = Buffer.from(blobs.get(from.id)!.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
      return { path, to: { mode: from.mode, bytes } };
    });
}
