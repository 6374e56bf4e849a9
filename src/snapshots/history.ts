// Trees out of the user's commits and index. Their objects are copied, so that the store never depends on them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitError, terminated } from './git.ts';
import { copyObjects, missingAmong, onLoan } from './objects.ts';
import { findRepository, type Repository, requireRepository } from './repository.ts';
import type { Tree } from './snapshot.ts';
import { isKept, markUsed, type Store } from './store.ts';
import {
  editTree,
  listFiles,
  listSubmodules,
  MODE,
  parseRaw,
  type TreeEdit,
  type TreeEntry,
  type TreeFile,
} from './trees.ts';

/** The tree of each commit that has been checked out, by id and folder. */
const imported = new Map<string, Tree>();
const withoutSubmodules = new Set<Tree>();

export async function treeOfCommit(store: Store, rev: string, known?: Repository): Promise<Tree> {
  const repository = known ?? (await requireRepository(store.folder));
  const tree = await importCommit(store, repository, rev);
  if (!tree) throw new GitError(`There is no commit "${rev}".`);
  return withSubmodules(store, store.folder, tree);
}

/** What a commit would hold now. A file with an unresolved conflict stays as it is in HEAD. */
export async function treeOfIndex(store: Store): Promise<Tree> {
  const repository = await requireRepository(store.folder);
  const options = ['--cached', '--relative', '--ita-invisible-in-index', '--ignore-submodules=none', '--diff-filter=u'];
  const [head, fields] = await Promise.all([
    repository.head && importCommit(store, repository, repository.head),
    repository.fields(['diff-index', '-z', '--raw', ...options, repository.head ?? store.emptyTree]),
  ]);
  const staged = parseRaw(fields).found;
  await copyObjects(store, repository.objects, blobsAmong(staged.map(({ to }) => to)));
  return withSubmodules(store, store.folder, await editTree(store, head || store.emptyTree, staged));
}

/** The part of a commit that lies in the repository's folder, or null if there is no such commit. */
async function importCommit(store: Store, repository: Repository, rev: string): Promise<Tree | null> {
  if (repository.objectFormat !== store.objectFormat) {
    throw new Error(`${repository.root} has been made anew with another hash function. Reload the window.`);
  }
  const key = `${rev}:${repository.prefix}`;
  const known = imported.get(key);
  if (known && isKept(store, known)) return markUsed(store, known);

  const find = (name: string): Promise<string> =>
    repository.text(['rev-parse', '--verify', '--quiet', '--end-of-options', name], { allowExit: 1 });
  const root = await find(`${rev}^{tree}`);
  if (!root) return null;
  const tree = repository.prefix ? await find(`${root}:${repository.prefix}`) : root;
  if (!tree) return store.emptyTree;
  if (rev === repository.head) imported.set(key, tree);
  return importTree(store, repository, tree);
}

/** Leaves out the files that a partial clone has not fetched. */
async function importTree(store: Store, { objects }: Repository, tree: Tree): Promise<Tree> {
  if ((await missingAmong(store, [tree])).length === 0) return markUsed(store, tree);
  const git = store.git.in(store.dir, onLoan(objects));
  const ids = await git.lines(['rev-list', '--objects', '--no-object-names', '--missing=print', tree, '--']);
  const unfetched = new Set(ids.filter((id) => id.startsWith('?')));
  if (unfetched.size === 0) {
    await copyObjects(store, objects, ids);
    return markUsed(store, tree);
  }
  // The original trees stay out of the store, where one that is present is taken to be complete.
  const files = (await listFiles({ ...store, git }, tree)).filter(({ id }) => !unfetched.has(`?${id}`));
  await copyObjects(store, objects, blobsAmong(files));
  const edits = files.map(({ path, ...to }) => ({ path, to }));
  return editTree(store, store.emptyTree, edits);
}

/** Two commits can be compared only if a partial clone has every file that differs. */
export async function requireFetched(store: Store, repository: Repository, from: string, to: string): Promise<void> {
  const { found } = parseRaw(await repository.fields(['diff-tree', '-r', '-z', '--raw', '--relative', from, to]));
  const input = terminated(blobsAmong(found.flatMap(({ from, to }) => [from, to])), '\n');
  const env = onLoan(repository.objects);
  const answers = await store.git.lines(['cat-file', '--batch-check=%(objectname)', '--buffer'], { input, env });
  if (answers.some((answer) => answer.endsWith(' missing'))) {
    const command = `git diff --stat ${from.slice(0, 12)} ${to.slice(0, 12)}`;
    throw new Error(`This partial clone has not fetched all of the changed files. "${command}" fetches them.`);
  }
}

function blobsAmong(entries: (TreeEntry | null)[]): string[] {
  return entries.flatMap((entry) => (entry && entry.mode !== MODE.submodule ? [entry.id] : []));
}

/** Puts each checked-out submodule's files in place of its entry, as a capture has them. */
async function withSubmodules(store: Store, dir: string, tree: Tree): Promise<Tree> {
  const edits: TreeEdit[] = [];
  for (const { path, id } of await submodulesOf(store, tree)) {
    const inner = join(dir, path);
    const repository = existsSync(join(inner, '.git')) ? await findRepository(inner) : null;
    const files = repository?.objectFormat === store.objectFormat && (await importCommit(store, repository, id));
    if (files) edits.push({ path, to: { mode: MODE.folder, id: await withSubmodules(store, inner, files) } });
  }
  return editTree(store, tree, edits);
}

/** Finding them takes a look at every folder, which is spared for the trees that turned out to have none. */
async function submodulesOf(store: Store, tree: Tree): Promise<TreeFile[]> {
  if (withoutSubmodules.has(tree)) return [];
  const submodules = await listSubmodules(store, tree);
  if (submodules.length === 0) withoutSubmodules.add(tree);
  return submodules;
}
