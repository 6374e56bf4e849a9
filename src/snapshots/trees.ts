// Reads trees in a store, and makes new ones from them.
import { randomUUID } from 'node:crypto';
import { narrowedTo, terminated } from './git.ts';
import type { Tree } from './snapshot.ts';
import { markUsed, type Store } from './store.ts';

export const MODE = { file: '100644', executable: '100755', link: '120000', folder: '040000', submodule: '160000' };

export interface TreeEntry {
  mode: string;
  id: string;
}

export interface TreeFile extends TreeEntry {
  path: string;
}

/** Sets a path to a stored object or to new bytes, or removes it. */
export interface TreeEdit {
  path: string;
  to: TreeEntry | { mode: string; bytes: Buffer } | null;
}

export interface Difference {
  path: string;
  /** Set for a rename. */
  oldPath?: string;
  from: TreeEntry | null;
  to: TreeEntry | null;
}

/** Every file in the tree, or those at and below `paths`. May list more than was asked for. */
export async function listFiles(store: Store, tree: Tree, paths: string[] = []): Promise<TreeFile[]> {
  return listEntries(store, [tree, ...narrowedTo(paths)]);
}

export async function listSubmodules(store: Store, tree: Tree): Promise<TreeFile[]> {
  return (await listEntries(store, ['-d', tree])).filter(({ mode }) => mode === MODE.submodule);
}

async function listEntries(store: Store, args: string[]): Promise<TreeFile[]> {
  const lines = await store.git.fields(['ls-tree', '-r', '-z', ...args]);
  return lines.map((line) => {
    const tab = line.indexOf('\t');
    return { mode: line.slice(0, 6), id: line.slice(line.lastIndexOf(' ', tab) + 1, tab), path: line.slice(tab + 1) };
  });
}

/** A file's bytes, or a link's target. Null if the tree has no such file. */
export async function readFile(store: Store, tree: Tree, path: string): Promise<Buffer | null> {
  if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part))) return null;
  const file = (await listFiles(store, tree, [path])).find((each) => each.path === path);
  return file && file.mode !== MODE.submodule ? store.git.run(['cat-file', 'blob', file.id]) : null;
}

export async function readBlobs(store: Store, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await store.git.run(['cat-file', '--batch'], { input: terminated(new Set(ids), '\n') });
  for (let at = 0; at < output.length;) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
    if (size === undefined) throw new Error('The stored version of a file is no longer kept.');
    blobs.set(id, output.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return blobs;
}

export async function differences(store: Store, from: Tree, to: Tree, paths: string[] = []): Promise<Difference[]> {
  if (from === to) return [];
  return parseRaw(await store.git.fields(['diff-tree', '-r', '-z', '--raw', from, to, ...narrowedTo(paths)])).found;
}

/** Reads the `--raw -z` records at the start of `fields`, and says where they end. */
export function parseRaw(fields: string[]): { found: Difference[]; end: number } {
  const found: Difference[] = [];
  const entry = (mode = '', id = ''): TreeEntry | null => (mode === '000000' ? null : { mode, id });
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [fromMode, toMode, fromId, toId, status] = fields[at++]!.slice(1).split(' ');
    const renamed = status?.startsWith('R') ? { oldPath: fields[at++] } : {};
    found.push({ ...renamed, path: fields[at++]!, from: entry(fromMode, fromId), to: entry(toMode, toId) });
  }
  return { found, end: at };
}

/** Costs as much as the edits, not as the tree: fast-import loads only the folders that it must. */
export async function editTree(store: Store, tree: Tree, edits: TreeEdit[]): Promise<Tree> {
  if (edits.length === 0) return tree;
  // Without a commit of its own, the same edit made twice at once would give two packs one name, and git would fail.
  const script: (string | Buffer)[] = [`commit refs/scratch\ncommitter <${randomUUID()}> 0 +0000\ndata 0\n`];
  if (tree !== store.emptyTree) script.push(`M ${MODE.folder} ${tree} ""\n`);
  // Removals go first, so that a file can take a folder's place.
  for (const { path, to } of edits.toSorted((a, b) => Number(!!a.to) - Number(!!b.to))) {
    if (!to || ('id' in to && to.id === store.emptyTree)) script.push(`D ${quoted(path)}\n`);
    else if ('id' in to) script.push(`M ${to.mode} ${to.id} ${quoted(path)}\n`);
    else script.push(`M ${to.mode} inline ${quoted(path)}\ndata ${to.bytes.length}\n`, to.bytes, '\n');
  }
  // The reset keeps the scratch ref from being written.
  script.push('ls ""\n\nreset refs/scratch\n\ndone\n');
  const input = Buffer.concat(script.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  const answer = await store.git.text(['-c', 'core.ignoreCase=false', 'fast-import', '--quiet', '--done'], { input });
  return markUsed(store, /^\d+ tree (\w+)/.exec(answer)?.[1] ?? store.emptyTree);
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
