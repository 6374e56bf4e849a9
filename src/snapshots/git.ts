// Runs the git program. Of the editor's GIT_* variables, it gets only those that say where the user's config is.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import which from 'which';

export class GitError extends Error {}

export class DiskFull extends Error {
  constructor() {
    super('The disk is full, so git could not write.');
  }
}

export interface GitOptions {
  input?: string | Buffer | AsyncIterable<Buffer>;
  env?: Record<string, string>;
  /** An exit code other than 0 that is an answer rather than a failure. */
  allowExit?: number;
}

const WITHHELD = /^GIT_(?!CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)$)/i;

let program: string | undefined;

/** An absolute path, because Windows would look for git.exe in the workspace first. */
export async function findGit(path = process.env.PATH): Promise<string> {
  const found = await which('git', { path, nothrow: true });
  if (!found) throw new GitError('Git was not found on the PATH. Install git 2.31 or later.');
  // An older one would pass over the config that keeps a repository's programs from running.
  const { stdout } = await promisify(execFile)(found, ['version'], { windowsHide: true });
  const [version, major, minor] = /(\d+)\.(\d+)/.exec(stdout) ?? [];
  if (Number(major) * 1000 + Number(minor) < 2031) {
    throw new GitError(`${found} is git ${version}. Install git 2.31 or later.`);
  }
  return found;
}

export class Git {
  private readonly cwd: string;
  private readonly env: Record<string, string>;
  private readonly config: Record<string, string>;

  constructor(cwd: string, env: Record<string, string>, config: Record<string, string>) {
    this.cwd = cwd;
    this.env = env;
    this.config = config;
  }

  /** The same git, in another folder and with more variables and config. */
  in(cwd: string, env: Record<string, string>, config: Record<string, string> = {}): Git {
    return new Git(cwd, { ...this.env, ...env }, { ...this.config, ...config });
  }

  async run(args: string[], { input = '', env, allowExit }: GitOptions = {}): Promise<Buffer> {
    program ??= await findGit();
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name)));
    const child = spawn(program, args, {
      cwd: this.cwd,
      windowsHide: true,
      env: { ...inherited, LC_ALL: 'C', ...configVariables(this.config), ...this.env, ...env },
    });
    // Git may stop reading early; its exit code tells why.
    pipeline(typeof input === 'string' || Buffer.isBuffer(input) ? [input] : input, child.stdin).catch(() => {});
    const [stdout, stderr, [code]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (code === 0 || code === allowExit) return stdout;
    if (/No space left on device|Out of diskspace/.test(stderr)) throw new DiskFull();
    const command = args[0] === '-c' ? args[2] : args[0];
    throw new GitError(`git ${command} failed: ${stderr.trim().slice(-1000) || 'it was ended'}`);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).toString().replace(/\n$/, '');
  }

  async lines(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).toString().split('\n').slice(0, -1);
  }

  /** The fields of a command that was given `-z`. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).toString().split('\0').slice(0, -1);
  }
}

function configVariables(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(entries.length) };
  entries.forEach(([key, value], index) => {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return variables;
}

export function terminated(items: Iterable<string>, end = '\0'): string {
  return Array.from(items, (item) => item + end).join('');
}

/** Limits a command to some paths, unless they are too many for a command line. */
export function narrowedTo(paths: string[]): string[] {
  const specs = paths.map((path) => `:(literal)${path}`);
  return specs.join(' ').length < 8000 ? ['--', ...specs] : [];
}
