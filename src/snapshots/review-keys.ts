// Finds private keys by their content, since a file that holds one can have any name.
import { holdsPrivateKey } from '../model/review/file-kinds.ts';
import { narrowedTo } from './git.ts';
import type { Tree } from './snapshot.ts';
import type { Store } from './store.ts';
import { differences, listFiles, readBlobs } from './trees.ts';

/** The last answer for each store, so that the next searches only what has changed. */
const answers = new WeakMap<Store, { tree: Tree; files: string[] }>();

export async function filesWithPrivateKeys(store: Store, tree: Tree): Promise<string[]> {
  const last = answers.get(store);
  // Forgotten until this works, in case the last tree has been pruned.
  answers.delete(store);
  const changed = last && (await differences(store, last.tree, tree)).map(({ path }) => path);
  const touched = new Set(changed);
  const kept = last?.files.filter((file) => !touched.has(file)) ?? [];
  const found = changed?.length === 0 ? [] : await search(store, tree, changed ?? []);
  const files = [...new Set([...kept, ...found])];
  answers.set(store, { tree, files });
  return files;
}

async function search(store: Store, tree: Tree, paths: string[]): Promise<string[]> {
  const grep = ['grep', '-z', '--files-with-matches', '--fixed-strings', 'PRIVATE KEY', tree, ...narrowedTo(paths)];
  const names = new Set((await store.git.fields(grep, { allowExit: 1 })).map((hit) => hit.slice(tree.length + 1)));
  if (names.size === 0) return [];
  const files = (await listFiles(store, tree, [...names])).filter(({ path }) => names.has(path));
  const blobs = await readBlobs(
    store,
    files.map(({ id }) => id),
  );
  return files.filter(({ id }) => holdsPrivateKey(blobs.get(id)!.toString('latin1'))).map(({ path }) => path);
}
