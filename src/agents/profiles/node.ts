// Chooses the Node that runs a script.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { FailureError } from '../../model/failure.ts';
import { valueAt } from '../config/check.ts';
import { readJsonc } from '../config/read.ts';
import { repositoryFolders } from '../config/repository.ts';
import type { Env } from '../dialects/dialect.ts';
import { resolveLinks } from '../paths.ts';
import type { LauncherHost } from './host.ts';

const PATIENCE_MS = 10_000;

export interface Runtime {
  command: string;
  version: string;
  /** To add to the child's environment. */
  env: Env;
}

/** The oldest major version of Node that the script's package asks for. */
export async function declaredNode(script: string, home: string): Promise<number> {
  for (const folder of await repositoryFolders(path.dirname(script), home)) {
    const manifest = await readJsonc(path.join(folder, 'package.json')).catch(() => undefined);
    if (manifest) return Number(/^[\s>=^~v]*(\d+)/.exec(String(valueAt(manifest, 'engines.node')))?.[1] ?? 0);
  }
  return 0;
}

/** The user's Node comes first: native modules were built for it, and it needs no variable that commands would inherit. */
export async function chooseNode(
  onPath: string | undefined,
  needed: number,
  program: string,
  host: LauncherHost,
): Promise<Runtime> {
  const users = onPath ? await runtimeBehind(onPath, host) : undefined;
  const runtime = [users, editorsNode()].find((one) => one && parseInt(one.version) >= needed);
  if (runtime) return runtime;
  throw new FailureError({
    cause: 'missing',
    title: `${path.basename(program)} needs Node ${needed} or newer.`,
    advice: `The PATH has ${users ? `Node ${users.version}` : 'none'} and the editor has Node ${process.versions.node}. Install a newer one and restart the editor.`,
    remedies: ['retry'],
  });
}

function editorsNode(): Runtime {
  const { node, electron } = process.versions;
  return { command: process.execPath, version: node, env: electron ? { ELECTRON_RUN_AS_NODE: '1' } : {} };
}

const known = new Map<string, Runtime>();

/** A version manager's `node` picks a version by the folder that it runs in, so the one that it picks at home is used. */
async function runtimeBehind(command: string, { env, home }: LauncherHost): Promise<Runtime | undefined> {
  if ((await resolveLinks(command)) === process.execPath) return editorsNode();
  const key = `${command} ${(await stat(command)).mtimeMs}`;
  const cached = known.get(key);
  if (cached && existsSync(cached.command)) return cached;
  const options = { env, extendEnv: false, cwd: home, timeout: PATIENCE_MS, stdin: 'ignore', reject: false } as const;
  const { stdout } = await execa(command, ['-p', '[process.version,process.execPath].join()'], options);
  const [, version, real] = /^v([^\s,]+),(.+)$/m.exec(stdout ?? '') ?? [];
  if (!version || !real) return undefined;
  known.set(key, { command: real, version, env: {} });
  return known.get(key);
}
