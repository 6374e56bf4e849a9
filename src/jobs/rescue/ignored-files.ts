// Brings into a copy the ignored files that its tests need, such as installed packages.
import { constants } from 'node:fs';
import { cp, lstat, mkdir, readlink, realpath, stat, symlink } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isInside, movedTo } from '../../agents/paths.ts';
import { ifPresent } from '../../snapshots/disk.ts';
import { obstacleAbove } from '../../snapshots/files.ts';
import { isUnder, leftOutReason, type Snapshot } from '../../snapshots/snapshot.ts';

/** Those of the snapshot's left-out paths that a pattern matches, and the patterns that name a path inside one. */
export function ignoredPaths(snapshot: Snapshot, patterns: string[]): string[] {
  const wanted = patterns.map((pattern) => pattern.replace(/^\.?\/|\/+$/g, '')).filter(Boolean);
  const outside = wanted.find((pattern) => pattern.split(/[\\/]/).includes('..'));
  if (outside) throw new Error(`parley.rescue.setup: "${outside}" is not inside the folder.`);
  const matches = picomatch(wanted, { dot: true });
  const matched = new Set(snapshot.leftOut.map(({ path }) => path).filter((path) => matches(path)));
  return [...matched, ...wanted.filter((path) => leftOutReason(snapshot, path) && !isUnder(path, matched))];
}

/** Copies bytes, as clones where the file system has those. No link in the copy leads back into `origin`. */
export async function copyPaths(origin: string, copy: string, paths: string[], signal: AbortSignal): Promise<void> {
  for (const path of paths) {
    const source = await ifPresent(realpath(join(origin, path)));
    if (source === null || isInside(source, origin) || (await obstacleAbove(copy, path))) continue;
    const destination = join(copy, path);
    const filter = async (from: string, to: string): Promise<boolean> => {
      signal.throwIfAborted();
      const info = await lstat(from);
      if (!info.isSymbolicLink()) return info.isFile() || info.isDirectory();
      const target = resolve(dirname(from), await readlink(from));
      const moved = movedTo(target, source, destination) ?? movedTo(target, origin, copy);
      const isFolder = (await stat(from).catch(() => null))?.isDirectory();
      // On Windows a junction needs no privilege. Elsewhere the type is ignored.
      await symlink(moved ? relative(dirname(to), moved) || '.' : target, to, isFolder ? 'junction' : 'file');
      return false;
    };
    await mkdir(dirname(destination), { recursive: true });
    await cp(source, destination, {
      recursive: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter,
    });
  }
}
