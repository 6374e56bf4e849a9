// Runs npm, uv, git or a newly installed agent: the user's own copy, in a folder of Parley's.
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { FailureError } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import type { Env } from '../dialects/dialect.ts';
import { startChild, type Child } from '../processes/child.ts';
import { mergeEnv } from '../profiles/env-names.ts';
import { inheritedEnv, proxyEnv, secretsIn } from '../profiles/environment.ts';
import type { LauncherHost } from '../profiles/host.ts';
import { findProgram } from '../profiles/program.ts';

const TAIL_LINES = 12;
const WHERE_TO_GET: Record<string, string> = {
  npm: 'It comes with Node.js: install that from nodejs.org',
  uv: 'Install it from docs.astral.sh/uv',
  git: 'Install it from git-scm.com',
};

/** A long task that the user watches and can cancel. */
export interface Work {
  host: LauncherHost;
  signal: AbortSignal;
  progress?: (text: string) => void;
  /** Gets every line that a tool writes to stderr, with secrets masked. */
  log?: (line: string) => void;
}

interface ToolOptions {
  cwd: string;
  env?: Env;
}

export class ToolError extends Error {
  /** The last lines of its stderr. */
  readonly output: string;

  constructor(message: string, output: string) {
    super(message);
    this.output = output;
  }
}

/** Starts the tool, hands it to `use`, and ends it afterwards or on cancel. `failed` describes its exit. */
export async function withTool<Result>(
  command: string,
  args: string[],
  { cwd, env: own }: ToolOptions,
  work: Work,
  use: (child: Child, failed: (message: string) => ToolError) => Promise<Result>,
): Promise<Result> {
  const { host, signal } = work;
  const program = await findProgram(command, host);
  if (!program) {
    const advice = WHERE_TO_GET[command] && `${WHERE_TO_GET[command]}, then restart the editor.`;
    throw new FailureError({ cause: 'missing', title: `${command} was not found.`, advice, remedies: [] });
  }
  const env = mergeEnv(toolEnvironment(host), { ...own, ...program.env });
  const secrets = secretsIn(env);
  signal.throwIfAborted();
  const child = startChild(program.command, [...program.args, ...args], { cwd, env });
  const end = (): void => void child.end();
  signal.addEventListener('abort', end);

  let tail: string[] = [];
  createInterface(child.stderr).on('line', (raw) => {
    const line = mask(stripVTControlCharacters(raw), secrets).trimEnd();
    tail = [...tail, line].slice(-TAIL_LINES);
    work.log?.(line);
  });
  try {
    return await use(child, (message) => new ToolError(message, tail.join('\n')));
  } finally {
    signal.removeEventListener('abort', end);
    await child.end();
    signal.throwIfAborted();
  }
}

export function runTool(command: string, args: string[], options: ToolOptions, work: Work): Promise<void> {
  return withTool(command, args, options, work, async (child, failed) => {
    child.stdin.end();
    child.stdout.resume();
    const { code, signal, error } = await child.exited;
    if (code !== 0) throw failed(`${command} ${code ? `ended with code ${code}` : `failed: ${error ?? signal}`}.`);
  });
}

/** The user's environment and proxy, without what a project's `npm run` or git hook left in it for the editor. */
function toolEnvironment(host: LauncherHost): Env {
  const inherited = inheritedEnv(host);
  const underNpm = Object.keys(inherited).some((name) => /^npm_execpath$/i.test(name));
  const isProjects = (name: string): boolean =>
    (underNpm && /^npm_/i.test(name) && !/^npm_\w*token$/i.test(name)) ||
    /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)$/i.test(name);
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !isProjects(name)));
  return { ...env, ...proxyEnv(host, env) };
}
