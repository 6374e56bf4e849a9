// Finds the agent config that a repository brings with it.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { resolveLinks } from '../paths.ts';
import { configFailure, isRecord } from './check.ts';
import { readJsonc, readText, readToml } from './read.ts';

const BROKEN = Symbol('broken');
const MAX_FILES = 10_000;
/** Caches, packages and logs come and go as the scripts run, and the Finder leaves a file in what it shows. */
const PASSING = /^(node_modules|__pycache__|\.venv|\.DS_Store)$|\.log$/;

/** A file, or with a final slash a folder, from which an agent takes things to run or to allow. */
export interface ConfigSource {
  path: string;
  /** A broken file is an error, because its settings have to be checked. Otherwise it just needs consent. */
  strict?: boolean;
  /** The part of the parsed file that needs the user's consent. By default all of it does. */
  risky?(settings: Record<string, unknown>): Record<string, unknown>;
}

export interface ConfigFile {
  file: string;
  /** Empty unless the file is JSON or TOML. */
  settings: Record<string, unknown>;
  /** Changes whenever the part that needs consent does. Absent if no part does. */
  digest?: string;
  /** The names of the settings that need consent. */
  keys: string[];
}

/** `cwd` and the folders above it, where agents look too. The home folder's config is the user's own. */
export async function repositoryFolders(cwd: string, home: string): Promise<string[]> {
  const [start, realHome] = await Promise.all([resolveLinks(cwd), resolveLinks(home)]);
  const folders = [start];
  for (let folder = start; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    folders.push(path.dirname(folder));
  }
  return folders.filter((folder) => path.relative(folder, realHome) !== '');
}

export async function findConfig(folders: string[], sources: ConfigSource[]): Promise<ConfigFile[]> {
  const found = await Promise.all(folders.flatMap((folder) => sources.map((source) => readSource(folder, source))));
  return found.filter((config) => config !== undefined);
}

async function readSource(folder: string, source: ConfigSource): Promise<ConfigFile | undefined> {
  const file = path.join(folder, source.path);
  if (!/\.(jsonc?|toml)$/.test(file)) return readOpaque(file, source.path.endsWith('/') ? folderText : readText);
  const settings = await (file.endsWith('.toml') ? readToml(file) : readJsonc(file)).catch((error: unknown) => {
    if (source.strict) throw error;
    return BROKEN;
  });
  if (settings === BROKEN) return readOpaque(file, readText);
  if (!isRecord(settings)) return undefined;
  const risky = Object.entries(source.risky?.(settings) ?? settings).filter(([, value]) => !isEmpty(value));
  const keys = risky.map(([key]) => key);
  return { file, settings, keys, digest: keys.length > 0 ? digestOf(JSON.stringify(risky)) : undefined };
}

async function readOpaque(file: string, read: typeof readText): Promise<ConfigFile | undefined> {
  const text = await read(file);
  return text ? { file, settings: {}, digest: digestOf(text), keys: [] } : undefined;
}

async function folderText(folder: string): Promise<string> {
  const parts: string[] = [];
  for (const name of (await namesBelow(folder)).sort()) parts.push(name, await fileDigest(path.join(folder, name)));
  return parts.join('\n');
}

/** Follows links, as a hook's command would, but enters each folder once. */
async function namesBelow(root: string): Promise<string[]> {
  const names = [''];
  const seen = new Set<string>();
  for (const parent of names) {
    const folder = path.join(root, parent);
    const entries = await readdir(folder).catch(() => []);
    if (entries.length === 0 || seen.size === seen.add(await resolveLinks(folder)).size) continue;
    for (const name of entries) if (!PASSING.test(name)) names.push(path.join(parent, name));
    if (names.length > MAX_FILES) {
      throw configFailure(`${root} holds more than ${MAX_FILES} files.`, 'Keep only the agent’s scripts in it.');
    }
  }
  return names.slice(1);
}

/** Of the bytes, since a hook can be a compiled program of any size. */
async function fileDigest(file: string): Promise<string> {
  const hash = createHash('sha256');
  const stats = await stat(file).catch(() => undefined);
  if (stats?.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

function isEmpty(value: unknown): boolean {
  return value == null || (typeof value === 'object' && Object.values(value).every(isEmpty));
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
