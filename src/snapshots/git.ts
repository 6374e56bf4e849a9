// Runs the git program, unaffected by the GIT_* variables that the editor was started with.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import which from 'which';

export class GitError extends Error {}

export class DiskFull extends Error {
  constructor() {
    super('The disk is full, so git could not write.');
  }
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  cwd?: string;
  /** An exit code other than 0 that is an answer rather than a failure. */
  allowExit?: number;
}

let program: string | null = null;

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

  async run(args: string[], { input, env, cwd = this.cwd, allowExit }: GitOptions = {}): Promise<Buffer> {
    // An absolute path, because Windows would look for git.exe in the workspace first.
    program ??= await which('git', { nothrow: true });
    if (!program) throw new GitError('Git was not found on the PATH. Install git 2.31 or later.');
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name)));
    const child = spawn(program, args, {
      cwd,
      windowsHide: true,
      env: { ...inherited, LC_ALL: 'C', ...configVariables(this.config), ...this.env, ...env },
    });
    // Git may stop reading early; its exit code tells why.
    child.stdin.on('error', () => {}).end(input);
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
