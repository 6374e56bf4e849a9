// Trees out of the user's commits and index. Their objects are copied, so that the store never depends on them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitError, terminated } from './git.ts';
import { findRepository, type Repository } from './repository.ts';
import type { Tree } from './snapshot.ts';
import { markUsed, type Store } from './store.ts';
import { editTree, listFiles, MODE, parseRaw, type TreeEdit, type TreeFile } from './trees.ts';

const withoutSubmodules = new Set<Tree>();

export async function repositoryOf(store: Store): Promise<Repository> {
  const repository = await findRepository(store.folder);
  if (!repository) throw new GitError(`${store.folder} is not in a git repository.`);
  return repository;
}

export async function treeOfCommit(store: Store, rev: string, known?: Repository): Promise<Tree> {
  const repository = known ?? (await repositoryOf(store));
  const tree = await importCommit(store, repository, rev);
  if (!tree) throw new GitError(`There is no commit "${rev}".`);
  return withSubmodules(store, store.folder, tree);
}

/** What a commit would hold now. A file with an unresolved conflict stays as it is in HEAD. */
export async function treeOfIndex(store: Store): Promise<Tree> {
  const repository = await repositoryOf(store);
  const options = ['--cached', '--relative', '--ita-invisible-in-index', '--ignore-submodules=none', '--diff-filter=u'];
  const [head, fields] = await Promise.all([
    repository.head && importCommit(store, repository, repository.head),
    repository.fields(['diff-index', '-z', '--raw', ...options, repository.head ?? store.emptyTree]),
  ]);
  const staged = parseRaw(fields).found;
  const blobs = staged.flatMap(({ to }) => (to && to.mode !== MODE.submodule ? [to.id] : []));
  await importObjects(store, repository, blobs);
  return withSubmodules(store, store.folder, await editTree(store, head || store.emptyTree, staged));
}

/** The part of a commit that lies in the repository's folder, or null if there is no such commit. */
async function importCommit(store: Store, repository: Repository, rev: string): Promise<Tree | null> {
  const find = (name: string): Promise<string> =>
    repository.text(['rev-parse', '--verify', '--quiet', '--end-of-options', name], { allowExit: 1 });
  const root = await find(`${rev}^{tree}`);
  if (!root) return null;
  const tree = repository.prefix ? await find(`${root}:${repository.prefix}`) : root;
  if (!tree) return store.emptyTree;
  await importObjects(store, repository, [tree]);
  return markUsed(store, tree);
}

async function importObjects(store: Store, repository: Repository, ids: string[]): Promise<void> {
  const roots = ids.length > 0 && (await missingAmong(store, terminated(ids, '\n')));
  if (!roots) return;
  // Only commands that read get the user's objects on loan: one that writes would touch those that it finds there.
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(repository.objects) };
  const all = await store.git.run(['rev-list', '--objects', '--no-object-names', '--stdin'], { input: roots, env });
  const input = await missingAmong(store, all);
  await store.git.run(['pack-objects', '--quiet', '--window=0', join('objects', 'pack', 'pack')], { input, env });
}

/** Takes and gives object ids, one to a line. */
async function missingAmong(store: Store, input: string | Buffer): Promise<string> {
  const answers = await store.git.text(['cat-file', '--batch-check=%(objectname)', '--buffer'], { input });
  return terminated(answers.match(/^\w+(?= missing$)/gm) ?? [], '\n');
}

/** Puts each checked-out submodule's files in place of its entry, as a capture has them. */
async function withSubmodules(store: Store, dir: string, tree: Tree): Promise<Tree> {
  const edits: TreeEdit[] = [];
  for (const { path, id } of await submodulesOf(store, tree)) {
    const inner = join(dir, path);
    const repository = existsSync(join(inner, '.git')) ? await findRepository(inner) : null;
    const files = repository && (await importCommit(store, repository, id));
    if (files) edits.push({ path, to: { mode: MODE.folder, id: await withSubmodules(store, inner, files) } });
  }
  return editTree(store, tree, edits);
}

/** Finding them takes a look at every entry, which is spared for the trees that turned out to have none. */
async function submodulesOf(store: Store, tree: Tree): Promise<TreeFile[]> {
  if (withoutSubmodules.has(tree)) return [];
  const submodules = (await listFiles(store, tree)).filter(({ mode }) => mode === MODE.submodule);
  if (submodules.length === 0) withoutSubmodules.add(tree);
  return submodules;
}
