// Reads and replaces the user's files. No file is ever half-written, and nothing is written through a link.
import { lstat, mkdir, readFile, readlink, rm, rmdir } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { notWritten, renameOver } from '../disk/replace-file.ts';
import { messageOf } from '../model/failure.ts';
import { ifPresent, inBatches, namesIn } from './disk.ts';
import { draftIn, type FileState, writeDraft } from './drafts.ts';
import { isGitDirectory, lineage } from './snapshot.ts';

export type { FileState };

export interface FileWrite {
  path: string;
  /** What is expected there. Null for no file. */
  current: FileState | null;
  result: FileState | null;
}

export const NOTHING_CHANGED = ' Nothing was changed.';

/** Some files have been replaced, and the others are as they were. */
export class PartlyWritten extends Error {}

export function sameState(a: FileState | null, b: FileState | null): boolean {
  return a && b ? a.link === b.link && a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;
}

/** The file or link that stands where one of the path's folders should be. */
export async function obstacleAbove(folder: string, path: string): Promise<string | null> {
  for (const above of lineage(path).slice(1).reverse()) {
    const info = await ifPresent(lstat(join(folder, above)));
    if (!info?.isDirectory()) return info && above;
  }
  return null;
}

/** Null where there is no file or link, as for a folder. */
export async function readState(folder: string, path: string): Promise<FileState | null> {
  if (await obstacleAbove(folder, path)) return null;
  const file = join(folder, path);
  const info = await ifPresent(lstat(file));
  if (!info?.isFile() && !info?.isSymbolicLink()) return null;
  const link = info.isSymbolicLink();
  const bytes = await ifPresent(link ? readlink(file, 'buffer') : readFile(file));
  return bytes && { bytes, mode: link ? 0 : info.mode & 0o7777, link };
}

/** What would have to go, beside the files in `removed`, for a file to be written at `path`. */
export async function obstacleTo(folder: string, path: string, removed: ReadonlySet<string>): Promise<string | null> {
  const above = await obstacleAbove(folder, path);
  if (above) return removed.has(above) ? null : above;
  const info = await ifPresent(lstat(join(folder, path)));
  return info?.isDirectory() ? survivorIn(folder, path, removed) : null;
}

async function survivorIn(folder: string, path: string, removed: ReadonlySet<string>): Promise<string | null> {
  if (!(await lstat(join(folder, path))).isDirectory()) return removed.has(path) ? null : path;
  for (const name of await namesIn(join(folder, path))) {
    const survivor = await survivorIn(folder, `${path}/${name}`, removed);
    if (survivor) return survivor;
  }
  return null;
}

/** Writes every new version aside first, so that a full disk or a file that has moved on changes nothing. */
export async function writeFiles(folder: string, all: FileWrite[], { durable = true } = {}): Promise<void> {
  const writes = needed(all);
  const removed = new Set(writes.filter(({ result }) => !result).map(({ path }) => path));
  const drafts = new Map<string, string>();
  let done = 0;
  try {
    for (const { path, result } of writes) {
      if (path.split(sep === '/' ? '/' : /[\\/]/).some((part) => part === '..' || isGitDirectory(part))) {
        throw new Error(`Parley does not write to ${path}.`);
      }
      if (!result) continue;
      const obstacle = await obstacleTo(folder, path, removed);
      if (obstacle) throw new Error(`${path} cannot be written while ${obstacle} is in its way.${NOTHING_CHANGED}`);
      const draft = draftIn(await nearestFolder(folder, path));
      drafts.set(path, draft);
      await writeDraft(draft, join(folder, path), result, durable).catch((error: unknown) => {
        throw new Error(`${messageOf(notWritten(path, error))}${NOTHING_CHANGED}`);
      });
    }
    await inBatches(writes, async ({ path, current }) => {
      if (!sameState(current, await readState(folder, path))) throw new Error(`${path} has just changed. Try again.`);
    });
    for (const path of removed) {
      await rm(join(folder, path), { force: true });
      done++;
    }
    for (const [path, draft] of drafts) {
      const file = join(folder, path);
      if ((await ifPresent(lstat(file)))?.isDirectory()) await removeEmptyFolders(file);
      await mkdir(dirname(file), { recursive: true });
      await renameOver(draft, file);
      done++;
    }
  } catch (error) {
    await inBatches([...drafts.values()], (draft) => rm(draft, { force: true }).catch(() => {}));
    if (done === 0) throw error;
    throw new PartlyWritten(
      `Only ${done} of ${writes.length} files were changed. Try again for the rest. ${messageOf(error)}`,
    );
  }
  // As git does, take away the folders that this has emptied. Deepest first.
  const above = new Set([...removed].flatMap((path) => lineage(path).slice(1)));
  for (const path of [...above].sort().reverse()) {
    if (!(await obstacleAbove(folder, path))) await rmdir(join(folder, path)).catch(() => {});
  }
}

/** Where case does not count, removing "A" removes "a", so that has to be written even if it looks right already. */
export function needed(all: FileWrite[]): FileWrite[] {
  const folded = (path: string): string => path.normalize().toLowerCase();
  const removed = new Set(all.filter(({ current, result }) => current && !result).map(({ path }) => folded(path)));
  return all.filter(
    ({ path, current, result }) => !sameState(current, result) || (result && removed.has(folded(path))),
  );
}

async function nearestFolder(folder: string, path: string): Promise<string> {
  let nearest = folder;
  for (const above of lineage(path).slice(1).reverse()) {
    if (!(await ifPresent(lstat(join(folder, above))))?.isDirectory()) break;
    nearest = join(folder, above);
  }
  return nearest;
}

async function removeEmptyFolders(dir: string): Promise<void> {
  for (const name of await namesIn(dir)) await removeEmptyFolders(join(dir, name));
  await rmdir(dir);
}
