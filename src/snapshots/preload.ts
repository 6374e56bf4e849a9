// Puts many files' contents into the store at once, so that indexing them has only to hash them. This is for speed
// alone: the index reads every file itself, and stores whatever was missed here or has changed since.
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { GitError, terminated } from './git.ts';
import { copyObjects, onLoan } from './objects.ts';
import type { Repository } from './repository.ts';
import type { Store } from './store.ts';

const FEW_FILES = 200;
const MAX_PROCESSES = 4;
const CHUNK_BYTES = 256 * 1024;

/** `sizes` has each file's size, and `repositories` those of the user's in `dir`, both by path below it. */
export async function preload(
  store: Store,
  dir: string,
  sizes: ReadonlyMap<string, number>,
  repositories: ReadonlyMap<string, Repository>,
): Promise<void> {
  if (sizes.size <= FEW_FILES) return;
  const rest = new Set(sizes.keys());
  for (const [owner, repository] of repositories) {
    if (repository.objectFormat !== store.objectFormat) continue;
    try {
      for (const path of await copyTracked(store, repository, owner && `${owner}/`, sizes)) rest.delete(path);
    } catch (error) {
      // The user's repository may be damaged, or being repacked.
      if (!(error instanceof GitError)) throw error;
    }
  }
  if (rest.size <= FEW_FILES) return;
  // Compressing is most of the work. The processes share one list, and each takes the next file when it is ready.
  const paths = rest.values();
  const imports = await Promise.allSettled(
    Array.from({ length: Math.min(availableParallelism(), MAX_PROCESSES) }, () =>
      store.git.run(['fast-import', '--quiet', '--depth=0'], { input: blobsOf(dir, paths) }),
    ),
  );
  for (const outcome of imports) if (outcome.status === 'rejected') throw outcome.reason;
}

/** Returns the paths that it has seen to. A file of another size than its blob was edited, or converted on checkout. */
async function copyTracked(
  store: Store,
  repository: Repository,
  prefix: string,
  sizes: ReadonlyMap<string, number>,
): Promise<string[]> {
  const tracked = (await repository.fields(['ls-files', '-z', '--stage']))
    .map((row) => ({ id: row.slice(7, row.indexOf(' ', 7)), path: prefix + row.slice(row.indexOf('\t') + 1) }))
    .filter(({ path }) => sizes.has(path));
  const idsOf = (files: typeof tracked): string[] => files.map(({ id }) => id);
  const blobSizes = await store.git.lines(['cat-file', '--batch-check=%(objectsize)', '--buffer'], {
    input: terminated(idsOf(tracked), '\n'),
    env: onLoan(repository.objects),
  });
  const alike = tracked.filter(({ path }, at) => Number(blobSizes[at]) === sizes.get(path));
  await copyObjects(store, repository.objects, idsOf(alike));
  return alike.map(({ path }) => path);
}

async function* blobsOf(dir: string, paths: Iterable<string>): AsyncGenerator<Buffer> {
  let [parts, length] = [[] as Buffer[], 0];
  for (const path of paths) {
    const bytes = readOrEmpty(join(dir, path));
    parts.push(Buffer.from(`blob\ndata ${bytes.length}\n`), bytes);
    length += bytes.length;
    if (length < CHUNK_BYTES && parts.length < 512) continue;
    yield Buffer.concat(parts);
    [parts, length] = [[], 0];
    // Synchronous reads are several times quicker, so pause now and then instead.
    await setImmediate();
  }
  yield Buffer.concat(parts);
}

function readOrEmpty(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch {
    return Buffer.alloc(0);
  }
}
