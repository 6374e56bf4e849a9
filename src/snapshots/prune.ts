// Keeps storage within its limits. A tree stays while it is held, or was used lately and fits under the cap.
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../disk/replace-file.ts';
import type { StoredState } from './capture.ts';
import { pruneCopies, removeFolder } from './copies.ts';
import { digest, ifPresent, inBatches, namesIn, readRecord, writeRecord } from './disk.ts';
import { terminated } from './git.ts';
import type { Tree } from './snapshot.ts';
import { type Store, storesDir } from './store.ts';
import { MODE } from './trees.ts';

const HOUR = 60 * 60 * 1000;
const DAY = 24 * HOUR;

export interface Limits {
  maxAge: number;
  /** For what earlier versions take beyond the folder's present files and what is held. */
  maxBytes: number;
  /** What is younger than this is never removed, as another window may be about to use it. */
  grace: number;
}

export const LIMITS: Limits = { maxAge: 30 * DAY, maxBytes: 2 * 1024 ** 3, grace: HOUR };

/** Each small edit leaves a pack, and each pack slows every command a little. */
const MANY_PACKS = 200;

/** Keeps the trees, however old, until `release`. */
export async function hold(store: Store, name: string, trees: Tree[]): Promise<void> {
  await writeRecord(join(store.dir, 'held', digest(name)), { trees });
}

export async function release(store: Store, name: string): Promise<void> {
  await rm(join(store.dir, 'held', digest(name)), { force: true });
}

/** Prunes this store, and removes those of folders that have long been unused. Mostly it is not yet time. */
export async function pruneIfDue(storageDir: string, store: Store): Promise<void> {
  const stamp = join(store.dir, 'pruned.json');
  const last = await readRecord<{ time: number }>(stamp);
  const packs = (await namesIn(join(store.dir, 'objects', 'pack'))).filter((name) => name.endsWith('.pack'));
  if (last && Date.now() - last.time < (packs.length > MANY_PACKS ? HOUR / 6 : 6 * HOUR)) return;
  await writeRecord(stamp, { time: Date.now() });
  if (last) await prune(store);
  for (const name of await namesIn(storesDir(storageDir))) {
    const dir = join(storesDir(storageDir), name);
    const ages = [await ageOf(dir), ...(await withAges(join(dir, 'used'))).map(({ age }) => age)];
    const held = await namesIn(join(dir, 'held'));
    if (held.length === 0 && ages.every((age) => age > LIMITS.maxAge)) await removeFolder(dir);
  }
}

export async function prune(store: Store, { maxAge, maxBytes, grace }: Limits = LIMITS): Promise<void> {
  await pruneCopies(store, 1);
  await removeOlder(join(store.dir, 'tmp'), grace);
  const needed = [...(await heldTrees(store)), ...(await indexedTrees(store, grace))];
  const used = (await withAges(join(store.dir, 'used'))).sort((a, b) => a.age - b.age);
  const recent = used.filter(({ age }) => age <= grace).length;
  let count = Math.max(recent, used.filter(({ age }) => age <= maxAge).length);
  const newest = (): Tree[] => used.slice(0, count).map(({ name }) => name);

  const floor = await bytesOf(store, needed);
  while (count > recent && (await bytesOf(store, [...needed, ...newest()])) - floor > maxBytes) {
    count = Math.max(recent, Math.floor(count * 0.75));
  }
  for (const { name } of used.slice(count)) await rm(join(store.dir, 'used', name), { force: true });

  // One tree of all the kept trees, under one ref, is what git's own collector needs to see.
  const entries = [...new Set([...needed, ...newest()])].map((tree) => `${MODE.folder} tree ${tree}\t${tree}`);
  const root = await store.git.text(['mktree'], { input: terminated(entries, '\n') });
  await replaceFile(join(store.dir, 'refs', 'kept'), `${root}\n`);
  await store.git.run(['-c', 'gc.packRefs=false', 'gc', '--quiet', `--prune=${grace / 1000}.seconds.ago`]);
}

async function bytesOf(store: Store, trees: Tree[]): Promise<number> {
  const input = terminated(trees, '\n');
  return Number(await store.git.text(['rev-list', '--objects', '--disk-usage', '--stdin'], { input }));
}

async function heldTrees(store: Store): Promise<Tree[]> {
  const dir = join(store.dir, 'held');
  const names = (await namesIn(dir)).filter((name) => !name.includes('.'));
  const records = await inBatches(names, (name) => readRecord<{ trees: Tree[] }>(join(dir, name)));
  return records.flatMap((record) => record?.trees ?? []);
}

/** The tree of each index. On the way, removes the indexes that a killed or outrun capture left behind. */
async function indexedTrees(store: Store, grace: number): Promise<Tree[]> {
  const trees: Tree[] = [];
  for (const name of await namesIn(join(store.dir, 'indexes'))) {
    const home = join(store.dir, 'indexes', name);
    const state = await readRecord<StoredState>(join(home, 'state.json'));
    if (state) trees.push(state.snapshot.tree);
    await removeOlder(home, grace, ['state.json', state?.index]);
  }
  return trees;
}

export async function removeOlder(dir: string, maxAge: number, except: unknown[] = []): Promise<void> {
  for (const { name, age } of await withAges(dir)) {
    if (age > maxAge && !except.includes(name)) await removeFolder(join(dir, name));
  }
}

async function withAges(dir: string): Promise<{ name: string; age: number }[]> {
  return inBatches(await namesIn(dir), async (name) => ({ name, age: await ageOf(join(dir, name)) }));
}

async function ageOf(file: string): Promise<number> {
  const info = await ifPresent(stat(file));
  return info ? Date.now() - info.mtimeMs : 0;
}
