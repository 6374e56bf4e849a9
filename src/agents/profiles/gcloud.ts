// What the gcloud program knows. Parley never reads Google's credentials or a token made from them.
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { isRecord, valueAt } from '../config/check.ts';
import type { CommandLine } from './cli.ts';
import { credentialsFile, inheritedEnv } from './environment.ts';
import type { LauncherHost } from './host.ts';
import { findProgram } from './program.ts';

const PATIENCE_MS = 30_000;
const MOST_PROJECTS = 500;

export const GCLOUD_INSTALL = 'https://cloud.google.com/sdk/docs/install';

export async function gcloudLine(host: LauncherHost, args: string[]): Promise<CommandLine | undefined> {
  const program = await findProgram('gcloud', host);
  const env = { ...inheritedEnv(host), ...program?.env };
  return program && { command: program.command, args: [...program.args, ...args], env, cwd: host.home };
}

async function run(
  host: LauncherHost,
  args: string[],
  stdout: 'pipe' | 'ignore',
  cancelSignal?: AbortSignal,
): Promise<{ failed: boolean; output: string } | undefined> {
  const line = await gcloudLine(host, [...args, '--quiet']);
  if (!line) return undefined;
  const options = { cwd: line.cwd, env: line.env, extendEnv: false, timeout: PATIENCE_MS, killDescendants: true };
  const result = await execa(line.command, line.args, {
    ...options,
    stdin: 'ignore',
    stdout,
    cancelSignal,
    reject: false,
  });
  return { failed: result.failed, output: result.stdout ?? '' };
}

/** Undefined if gcloud is missing or has no answer: it only ever makes suggestions. */
async function ask(host: LauncherHost, args: string[], signal?: AbortSignal): Promise<unknown> {
  try {
    const result = await run(host, [...args, '--format=json'], 'pipe', signal);
    return JSON.parse(result?.output ?? '');
  } catch {
    return undefined;
  }
}

function textAt(value: unknown, dotted: string): string | undefined {
  const found = valueAt(value, dotted);
  return typeof found === 'string' && found ? found : undefined;
}

export async function gcloudVersion(host: LauncherHost, signal: AbortSignal): Promise<string | undefined> {
  return textAt(await ask(host, ['version'], signal), 'Google Cloud SDK');
}

export async function gcloudDefaults(host: LauncherHost): Promise<{ project?: string; region?: string }> {
  const config = await ask(host, ['config', 'list']);
  return {
    project: textAt(config, 'core.project'),
    region: textAt(config, 'ai.region') ?? textAt(config, 'compute.region'),
  };
}

export async function gcloudProjects(host: LauncherHost): Promise<{ id: string; name?: string }[]> {
  const projects = await ask(host, ['projects', 'list', `--limit=${MOST_PROJECTS}`]);
  return (Array.isArray(projects) ? projects : []).filter(isRecord).flatMap((project) => {
    const id = textAt(project, 'projectId');
    return id ? { id, name: textAt(project, 'name') } : [];
  });
}

/** `unchecked` means that the file is there, but gcloud is not, to try it. */
export async function credentialsState(
  host: LauncherHost,
  signal?: AbortSignal,
): Promise<'working' | 'unchecked' | 'expired' | 'missing'> {
  const result = await run(host, ['auth', 'application-default', 'print-access-token'], 'ignore', signal);
  if (result && !result.failed) return 'working';
  if (!existsSync(credentialsFile(host))) return 'missing';
  return result ? 'expired' : 'unchecked';
}
