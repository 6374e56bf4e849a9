// A folder's private git directory. Nothing in it refers to the user's repository, and nothing in it takes a lock:
// objects are immutable and all else is replaced by a rename, so windows can share it and a killed process is harmless.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { makeFolder } from '../disk/make-folder.ts';
import { digest } from './disk.ts';
import { Git } from './git.ts';
import { findRepository } from './repository.ts';
import type { Tree } from './snapshot.ts';

export interface Store {
  /** The folder that it takes snapshots of, with links resolved. */
  folder: string;
  dir: string;
  objectFormat: string;
  emptyTree: Tree;
  git: Git;
}

const PARTS = ['tmp', 'used', 'held', 'indexes', 'copies'];

const stores = new Map<string, Store>();

export function storesDir(storageDir: string): string {
  return join(storageDir, 'snapshots', 'v1');
}

export async function openStore(storageDir: string, folder: string): Promise<Store> {
  const real = await realpath(folder);
  const key = `${storageDir}\0${real}`;
  const known = stores.get(key);
  if (known && existsSync(known.dir)) return known;

  const objectFormat = (await findRepository(real))?.objectFormat ?? 'sha1';
  await makeFolder(storesDir(storageDir));
  const dir = join(await realpath(storesDir(storageDir)), digest(objectFormat + real));
  if (!existsSync(dir)) await create(dir, objectFormat);
  const emptyTree = createHash(objectFormat).update('tree 0\0').digest('hex');
  const store = { folder: real, dir, objectFormat, emptyTree, git: plainGit(dir).in(dir, { GIT_DIR: dir }) };
  stores.set(key, store);
  return store;
}

/** Git with none of the user's config. */
export function plainGit(cwd: string): Git {
  return new Git(
    cwd,
    { GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', HOME: '', XDG_CONFIG_HOME: '' },
    {
      'core.longpaths': 'true',
      'core.protectNTFS': String(process.platform === 'win32'),
      // On macOS git would respell names that Node does not, and one file would seem to be two.
      'core.precomposeUnicode': 'false',
      'core.quotePath': 'false',
      'core.compression': '1',
      'index.skipHash': 'true',
      'gc.auto': '0',
      'gc.cruftPacks': 'true',
      'user.name': 'Parley',
      'user.email': 'parley@localhost',
    },
  );
}

async function create(dir: string, objectFormat: string): Promise<void> {
  const draft = `${dir}-${randomUUID()}`;
  try {
    await plainGit(dirname(dir)).run(['init', '--bare', '--template=', `--object-format=${objectFormat}`, draft]);
    await Promise.all(PARTS.map((part) => mkdir(join(draft, part), { recursive: true })));
    await keepExactBytes(draft);
    await rename(draft, dir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another window may have been quicker.
    if (!existsSync(dir)) throw error;
  }
}

/** `info/attributes` outranks every `.gitattributes`, so bytes go in and come out as they are. */
export async function keepExactBytes(gitDir: string): Promise<void> {
  await mkdir(join(gitDir, 'info'), { recursive: true });
  await writeFile(join(gitDir, 'info', 'attributes'), '* -text -filter -ident !eol !working-tree-encoding !diff\n');
}

/** The store's git, working on the files in `dir`. */
export function workingGit(store: Store, dir: string, index: string): Git {
  return store.git.in(dir, { GIT_WORK_TREE: dir, GIT_INDEX_FILE: index });
}

export function temporaryFile(store: Store): string {
  return join(store.dir, 'tmp', randomUUID());
}

export function isKept(store: Store, tree: Tree): boolean {
  return tree === store.emptyTree || existsSync(join(store.dir, 'used', tree));
}

/** Notes that a tree is in use now, which is what keeps it from being pruned. */
export async function markUsed(store: Store, tree: Tree): Promise<Tree> {
  await writeFile(join(store.dir, 'used', tree), '');
  return tree;
}
