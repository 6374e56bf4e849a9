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
/** By folder, once it is in a repository. */
const objectFormats = new Map<string, string>();

export function storesDir(storageDir: string): string {
  return join(storageDir, 'snapshots', 'v1');
}

/**
 * A store names objects as the folder's repository does, so a folder gets a second one when it becomes a SHA-256
 * repository. A tree that was stored earlier says which of them to open.
 */
export async function openStore(storageDir: string, folder: string, holding?: Tree): Promise<Store> {
  const real = await realpath(folder);
  const objectFormat = holding ? (holding.length === 64 ? 'sha256' : 'sha1') : await objectFormatOf(real);
  const key = `${storageDir}\0${real}\0${objectFormat}`;
  const known = stores.get(key);
  if (known && existsSync(known.dir)) return known;

  await makeFolder(storesDir(storageDir));
  const dir = join(await realpath(storesDir(storageDir)), digest(objectFormat + real));
  if (!existsSync(dir)) await create(dir, objectFormat);
  const emptyTree = createHash(objectFormat).update('tree 0\0').digest('hex');
  const store = { folder: real, dir, objectFormat, emptyTree, git: plainGit(dir).in(dir, { GIT_DIR: dir }) };
  // Callers tell stores apart by identity, so two that open one at the same time must get the same.
  if (!stores.has(key)) stores.set(key, store);
  return stores.get(key)!;
}

async function objectFormatOf(folder: string): Promise<string> {
  const format = objectFormats.get(folder) ?? (await findRepository(folder))?.objectFormat;
  if (format) objectFormats.set(folder, format);
  return format ?? 'sha1';
}

/** Git with none of the user's config. */
export function plainGit(cwd: string): Git {
  return new Git(
    cwd,
    {
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
      HOME: '',
      XDG_CONFIG_HOME: '',
      // Pruning writes its ref as a file. In a reftable, which git 3 makes by default, all would seem unused.
      GIT_DEFAULT_REF_FORMAT: 'files',
      // Or glibc hands zlib's buffers back to the kernel after each object, which doubles the time.
      MALLOC_TRIM_THRESHOLD_: String(16 * 1024 * 1024),
    },
    {
      'core.longpaths': 'true',
      'core.protectNTFS': String(process.platform === 'win32'),
      // On macOS git would respell names that Node does not, and one file would seem to be two.
      'core.precomposeUnicode': 'false',
      'core.quotePath': 'false',
      'core.compression': '1',
      'checkout.workers': '0',
      // A pack is quicker to write than its objects one by one, and unlike them it is flushed to the disk.
      'fastimport.unpackLimit': '0',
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
