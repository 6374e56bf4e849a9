// Reads the text of files in a snapshot, for a prompt or for checking a location.
import { join } from 'node:path';
import { hasSecretName, holdsPrivateKey } from '../../model/review/file-kinds.ts';
import { inBatches } from '../../snapshots/disk.ts';
import { terminated } from '../../snapshots/git.ts';
import type { Tree } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { listFiles, MODE, readBlobs, type TreeFile } from '../../snapshots/trees.ts';

/** Reads bytes as the editor would read the file at this absolute path. Undefined means that they are not text. */
export type Decode = (bytes: Uint8Array, file: string) => Promise<string | undefined>;

/** Gives the text of those of `paths` that are ordinary text files in a tree, and not secret. */
export type ReadTexts = (paths: string[]) => Promise<Map<string, string>>;

export type Reading = { text: string } | { text?: undefined; reason: 'binary' | 'too-large' | 'secret' };

const MAX_FILE_BYTES = 20 * 1024 * 1024;
const MAX_TOTAL_BYTES = 400 * 1024 * 1024;

export async function readEntries(store: Store, files: TreeFile[], decode: Decode): Promise<Reading[]> {
  if (files.length === 0) return [];
  const input = terminated(
    files.map(({ id }) => id),
    '\n',
  );
  const sizes = (await store.git.text(['cat-file', '--batch-check=%(objectsize)', '--buffer'], { input })).split('\n');
  let total = 0;
  const fitting = files.filter((_, index) => {
    const size = Number(sizes[index]);
    return size <= MAX_FILE_BYTES && (total += size) <= MAX_TOTAL_BYTES;
  });
  const blobs = await readBlobs(
    store,
    fitting.map(({ id }) => id),
  );
  return inBatches(files, async ({ id, path }): Promise<Reading> => {
    const bytes = blobs.get(id);
    if (!bytes) return { reason: 'too-large' };
    const text = await decode(bytes, join(store.folder, path));
    if (text === undefined) return { reason: 'binary' };
    return holdsPrivateKey(text) ? { reason: 'secret' } : { text };
  });
}

/** Each file is read once, however often it is asked for. */
export function textReader(store: Store, tree: Tree, decode: Decode): ReadTexts {
  const known = new Map<string, string>();
  return async (paths) => {
    const missing = [...new Set(paths)].filter((path) => !known.has(path));
    for (const [path, text] of await readTexts(store, tree, missing, decode)) known.set(path, text);
    return new Map(paths.flatMap((path) => (known.has(path) ? [[path, known.get(path)!]] : [])));
  };
}

async function readTexts(store: Store, tree: Tree, paths: string[], decode: Decode): Promise<Map<string, string>> {
  const isPlain = (path: string): boolean => !/^\/|^\w:|\0|(?:^|\/)\.{0,2}(?:\/|$)/.test(path);
  const wanted = new Set(paths.filter((path) => isPlain(path) && !hasSecretName(path)));
  if (wanted.size === 0) return new Map();
  const files = (await listFiles(store, tree, [...wanted])).filter(
    ({ path, mode }) => wanted.has(path) && (mode === MODE.file || mode === MODE.executable),
  );
  const readings = await readEntries(store, files, decode);
  return new Map(readings.flatMap(({ text }, index) => (text === undefined ? [] : [[files[index]!.path, text]])));
}
