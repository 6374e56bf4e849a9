import { isAbsolute, relative, sep } from 'node:path';
import type { Modes } from './modes.ts';

/** The id of a git tree in a store. */
export type Tree = string;

export const MAX_FILE_BYTES = 20 * 1024 * 1024;

export interface LeftOut {
  /** A file, or a folder with all that is in it. */
  path: string;
  reason: 'ignored' | 'large' | 'unreadable';
}

export interface Snapshot {
  tree: Tree;
  /** The commit that was checked out. */
  head: string | null;
  leftOut: LeftOut[];
  /** Nested repositories and submodules. Their files are in the tree like any others. */
  repositories: string[];
  modes: Modes;
}

/** A snapshot, or a bare tree that left nothing out. */
export type Version = Pick<Snapshot, 'tree'> & Partial<Snapshot>;

/** The path itself and then each folder above it, nearest first. */
export function lineage(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) paths.push(path.slice(0, end));
  return paths;
}

export function isUnder(path: string, paths: ReadonlySet<string>): boolean {
  return paths.size > 0 && lineage(path).some((each) => paths.has(each));
}

export function leftOutReason({ leftOut = [] }: Version, path: string): LeftOut['reason'] | null {
  const paths = lineage(path);
  return leftOut.find((each) => paths.includes(each.path))?.reason ?? null;
}

/** The name that a tree of `folder` has for a file, or null if the file is not inside. */
export function relativeTo(folder: string, file: string): string | null {
  const path = relative(folder, file);
  const parts = path.split(sep);
  return path === '' || parts[0] === '..' || isAbsolute(path) ? null : parts.join('/');
}

export function isGitDirectory(name: string): boolean {
  return name.toLowerCase() === '.git';
}
