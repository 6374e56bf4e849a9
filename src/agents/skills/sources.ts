// Turns an entry of `parley.skills` into a folder. A git URL is cloned once, and fetched again only on request.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { renameOver } from '../../disk/replace-file.ts';
import { mask } from '../../model/mask.ts';
import { digestOf } from '../config/repository.ts';
import { runTool, ToolError, type Work } from '../install/tool.ts';
import type { LauncherHost } from '../profiles/host.ts';
import { expand } from '../profiles/variables.ts';

/** The format's version is the folder's name, so a later format is never misread. */
const CACHE = 'skills/v1';

/** Links become plain files, so that a repository cannot have a file of the user's sent as a skill. */
const GIT_CONFIG = [
  'core.symlinks=false',
  `core.hooksPath=${os.devNull}`,
  'core.fsmonitor=false',
  'gc.auto=0',
  'core.longpaths=true',
  'core.autocrlf=false',
];
/** No fetch takes this long, so a scratch folder of this age is a killed editor's. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

export function isGitUrl(entry: string): boolean {
  return /^((https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)/.test(entry);
}

export async function folderOf(entry: string, work: Work): Promise<string> {
  const { host } = work;
  if (!isGitUrl(entry)) {
    const folder = await expand(entry, 'it', { host, folder: host.folders()[0] ?? host.home, secrets: [] });
    if (!path.isAbsolute(folder)) {
      throw new Error('Give a git URL or a whole path, which may start with ~ or ${workspaceFolder}.');
    }
    if (!existsSync(folder)) throw new Error('There is no such folder.');
    return folder;
  }
  if (needsClone(entry, host)) await clone(entry, work);
  return cloneFolder(entry, host);
}

export function needsClone(entry: string, host: LauncherHost): boolean {
  return isGitUrl(entry) && !existsSync(cloneFolder(entry, host));
}

/** Clones beside the cache and renames, so that a failed fetch or a second window never leaves half a clone. */
export async function clone(entry: string, work: Work): Promise<void> {
  const [url = '', ref] = entry.split('#');
  const folder = cloneFolder(entry, work.host);
  const replaces = existsSync(folder);
  await mkdir(path.dirname(folder), { recursive: true });
  await clearAbandoned(path.dirname(folder));
  const scratch = await mkdtemp(`${folder}.new-`);
  const [fresh, old] = [path.join(scratch, 'fresh'), path.join(scratch, 'old')];
  const git = (cwd: string, ...args: string[]): Promise<void> =>
    runTool(
      'git',
      [...GIT_CONFIG.flatMap((pair) => ['-c', pair]), ...args],
      { cwd, env: { GIT_TERMINAL_PROMPT: '0' } },
      work,
    );
  try {
    work.progress?.(`Fetching ${mask(url, [])}`);
    await git(scratch, 'init', '--quiet', '--template=', fresh);
    await git(fresh, 'fetch', '--quiet', '--depth=1', '--no-tags', '--', url, ref || 'HEAD');
    await git(fresh, 'checkout', '--quiet', '--detach', 'FETCH_HEAD');
    await remove(path.join(fresh, '.git'));
    // If another window has made the first clone meanwhile, it stays: that window is reading it.
    if (replaces) await renameOver(folder, old);
    await renameOver(fresh, folder).catch(async (error: unknown) => {
      if (existsSync(folder)) return;
      if (replaces) await renameOver(old, folder);
      throw error;
    });
  } catch (error) {
    throw error instanceof ToolError ? new Error(error.output.split('\n')[0] || error.message) : error;
  } finally {
    await remove(scratch).catch(() => {});
  }
}

async function clearAbandoned(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    const scratch = path.join(cache, name);
    const stats = name.includes('.new-') ? await stat(scratch).catch(() => undefined) : undefined;
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_MS) await remove(scratch).catch(() => {});
  }
}

/** On Windows a virus scanner holds new files for a moment. */
function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

function cloneFolder(entry: string, host: LauncherHost): string {
  return path.join(host.storage, CACHE, digestOf(entry).slice(0, 16));
}
