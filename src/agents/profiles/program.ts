// Finds a program without ever taking one from the workspace by accident.
import { createReadStream, existsSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import which from 'which';
import { configFailure } from '../config/check.ts';
import type { Env } from '../dialects/dialect.ts';
import { isInside, resolveLinks } from '../paths.ts';
import { variableIn } from './env-names.ts';
import type { LauncherHost } from './host.ts';
import { chooseNode, declaredNode } from './node.ts';
import type { Profile } from './profile.ts';

const SCRIPT = /\.[cm]?js$/i;

interface Search {
  /** Searched in place of the user's PATH. */
  searchPath?: string;
  /** Where the program is to work. PATH entries inside it are skipped, like those inside the workspace. */
  folder?: string;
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

export async function findProgram(
  command: string,
  host: LauncherHost,
  search: Search = {},
): Promise<Program | undefined> {
  if (!path.isAbsolute(command) && /[\\/]/.test(command)) {
    const advice = 'Give the whole path, or start it with ~ or ${workspaceFolder}.';
    throw configFailure(`"${command}" is a relative path.`, advice, ['openSettings']);
  }
  const file = await locate(command, host, search);
  if (!file) return undefined;
  const target = (await shimTarget(file)) ?? file;
  const flags = await nodeFlags(target);
  if (!flags) return { command: /\.exe$/i.test(target) ? target : file, args: [], env: {}, file };

  const script = await resolveLinks(target);
  const needed = Math.max(search.node ?? 0, await declaredNode(script, host.home));
  const { version, ...runtime } = await chooseNode(await locate('node', host, search), needed, file, host);
  return { ...runtime, args: [...flags, script], file, node: version };
}

/** Whether a known agent has yet to be installed. It starts no program, and so is quick enough for a list. */
export async function awaitsInstall({ command, dialect, env }: Profile, host: LauncherHost): Promise<boolean> {
  return command === dialect.product?.bin && !variableIn(env, 'PATH') && !(await locate(command, host, {}));
}

async function locate(command: string, host: LauncherHost, search: Search): Promise<string | undefined> {
  // `which` is only given whole paths, because on Windows it would try the current folder first.
  if (path.isAbsolute(command)) {
    return (
      (await which(command, { nothrow: true })) ?? (SCRIPT.test(command) && existsSync(command) ? command : undefined)
    );
  }
  const { searchPath = variableIn(host.env, 'PATH') ?? '', folder = [] } = search;
  const home = await resolveLinks(host.home);
  const folders = await Promise.all([folder, host.folders()].flat().map((one) => resolveLinks(one)));
  // With the home folder open, every program that the user installed would count as the workspace's.
  const workspace = folders.filter((one) => !isInside(one, home));
  for (const entry of searchPath.split(path.delimiter).map((one) => one.replace(/^"(.*)"$/, '$1'))) {
    if (!path.isAbsolute(entry)) continue;
    const file = await which(path.join(entry, command), { nothrow: true });
    if (!file) continue;
    const real = await resolveLinks(entry);
    if (!workspace.some((one) => isInside(one, real))) return file;
  }
  return undefined;
}

function headOf(file: string): Promise<string> {
  return text(createReadStream(file, { end: 1023 })).catch(() => '');
}

/** What one of npm's `.cmd` shims runs. Going round the shim keeps cmd.exe from reading the arguments. */
async function shimTarget(file: string): Promise<string | undefined> {
  const target = /\.cmd$/i.test(file) ? /"%dp0%\\([^"]+)"\s+%\*/.exec(await headOf(file))?.[1] : undefined;
  return target && path.join(path.dirname(file), ...target.split('\\'));
}

/** The flags of its `#!/usr/bin/env node` line. Undefined if the file is no Node script. */
async function nodeFlags(file: string): Promise<string[] | undefined> {
  const head = await headOf(file);
  const shebang = /^#!\s*\S*env\s+(?:-S\s+)?node(?!\S)(.*)/.exec(head);
  if (shebang) return shebang[1]?.match(/\S+/g) ?? [];
  return !head.startsWith('#!') && SCRIPT.test(file) ? [] : undefined;
}
