// Finds a program without ever taking one from the workspace by accident.
import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import which from 'which';
import { FailureError } from '../../model/failure.ts';
import { configFailure, valueAt } from '../config/check.ts';
import { readJsonc } from '../config/read.ts';
import { repositoryFolders } from '../config/repository.ts';
import { isInside, resolveLinks } from '../paths.ts';
import type { Env } from '../dialects/dialect.ts';

export interface Search {
  env: Record<string, string | undefined>;
  home: string;
  /** The workspace's folders. PATH entries inside them are skipped. */
  folders: string[];
  /** The oldest major version of Node that will do, should the program be a Node script. */
  node?: number;
}

export interface Program {
  command: string;
  /** Go before the caller's own. */
  args: string[];
  /** To add to the child's environment. */
  env: Env;
  /** The file that was found, and the version of Node if that runs it. */
  file: string;
  node?: string;
}

export async function findProgram(command: string, search: Search): Promise<Program | undefined> {
  if (!path.isAbsolute(command) && /[\\/]/.test(command)) {
    const advice = 'Give the whole path, or start it with ~ or ${workspaceFolder}.';
    throw configFailure(`"${command}" is a relative path.`, advice, ['openSettings']);
  }
  const file = await locate(command, search);
  if (!file) return undefined;
  const script = await nodeScript(file);
  if (!script) return { command: file, args: [], env: {}, file };
  const needed = Math.max(search.node ?? 0, await declaredNode(script.file, search.home));
  return { ...(await chooseNode(needed, file, search)), args: [...script.flags, script.file], file };
}

async function locate(command: string, { env, home, folders }: Search): Promise<string | undefined> {
  // `which` is only given whole paths, because on Windows it would try the current folder first.
  if (path.isAbsolute(command)) {
    const file = await which(command, { nothrow: true });
    return file ?? (/\.[cm]?js$/.test(command) && (await stat(command).catch(() => undefined)) ? command : undefined);
  }
  const realHome = await resolveLinks(home);
  // With the home folder open, every program that the user installed would count as the workspace's.
  const workspace = (await Promise.all(folders.map((folder) => resolveLinks(folder)))).filter(
    (folder) => !isInside(folder, realHome),
  );
  const searchPath = Object.entries(env).findLast(([name]) => name.toUpperCase() === 'PATH')?.[1] ?? '';
  for (const entry of searchPath.split(path.delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'))) {
    if (!path.isAbsolute(entry)) continue;
    const file = await which(path.join(entry, command), { nothrow: true });
    if (!file) continue;
    const real = await resolveLinks(entry);
    if (!workspace.some((folder) => isInside(folder, real))) return file;
  }
  return undefined;
}

/** The script behind a `#!/usr/bin/env node` file or one of npm's `.cmd` shims. */
async function nodeScript(file: string): Promise<{ file: string; flags: string[] } | undefined> {
  const head = await text(createReadStream(file, { end: 1023 })).catch(() => '');
  if (/\.cmd$/i.test(file)) {
    const target = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(head)?.[1];
    return target ? nodeScript(path.join(path.dirname(file), ...target.split('\\'))) : undefined;
  }
  const shebang = /^#!\s*\S*env\s+(?:-S\s+)?node\b(.*)/.exec(head);
  if (!shebang && (head.startsWith('#!') || !/\.[cm]?js$/.test(file))) return undefined;
  return { file: await resolveLinks(file), flags: shebang?.[1]?.match(/\S+/g) ?? [] };
}

async function declaredNode(script: string, home: string): Promise<number> {
  for (const folder of await repositoryFolders(path.dirname(script), home)) {
    const manifest = await readJsonc(path.join(folder, 'package.json')).catch(() => undefined);
    if (manifest) return Number(/^[\s>=^~v]*(\d+)/.exec(String(valueAt(manifest, 'engines.node')))?.[1] ?? 0);
  }
  return 0;
}

/** The user's Node comes first: native modules were built for it, and it needs no variable that commands would inherit. */
async function chooseNode(needed: number, file: string, search: Search): Promise<Omit<Program, 'args' | 'file'>> {
  const command = await locate('node', search);
  const version = command && (await nodeVersion(command, search));
  if (command && version && parseInt(version) >= needed) return { command, env: {}, node: version };

  const { node, electron } = process.versions;
  if (parseInt(node) >= needed)
    return { command: process.execPath, env: electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}, node };
  throw new FailureError({
    cause: 'missing',
    title: `${path.basename(file)} needs Node ${needed} or newer.`,
    advice: `The PATH has ${version ? `Node ${version}` : 'none'} and the editor has Node ${node}. Install a newer one and restart the editor.`,
    remedies: ['retry'],
  });
}

const nodeVersions = new Map<string, Promise<string | undefined>>();

async function nodeVersion(command: string, { env, home }: Search): Promise<string | undefined> {
  if ((await resolveLinks(command)) === process.execPath) return process.versions.node;
  const key = `${command} ${(await stat(command)).mtimeMs}`;
  const version =
    nodeVersions.get(key) ??
    promisify(execFile)(command, ['--version'], { env, cwd: home, timeout: 10_000, windowsHide: true }).then(
      ({ stdout }) => /^v(\S+)/.exec(stdout)?.[1],
      () => undefined,
    );
  nodeVersions.set(key, version);
  return version;
}
