import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { reapOnExit } from '../reaper-client.ts';
import { descendantsOf, killTree, signalTree } from './process-tree.ts';

const GRACE_MS = 2000;

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why it could not be started at all. */
  error?: string;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the process has ended, with all that it started, and its output has been read. Never rejects. */
  exited: Promise<Exit>;
  /** Asks the whole tree to end, and kills what has not after a moment. */
  end(): Promise<Exit>;
}

export interface ChildOptions {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  /** Runs `command` as a line of the system's shell. */
  shell?: boolean;
}

/** Starts a program that leaves nothing behind: not when it ends, is stopped, or the extension host dies. */
export function startChild(command: string, args: string[], options: ChildOptions): Child {
  const subprocess = execa(command, args, {
    ...options,
    extendEnv: false,
    buffer: false,
    reject: false,
    killDescendants: true,
    stdin: 'pipe',
  });
  const { pid, stdin, stdout, stderr } = subprocess;
  const release = pid === undefined ? undefined : reapOnExit(pid);
  let descendants: Promise<number[]> | undefined;
  stdin.on('error', () => {}); // A write to a dead process; its exit says more.

  const gone = new Promise<Exit>((resolve) => {
    subprocess.nodeChildProcess.once('exit', (code, signal) => resolve({ code, signal }));
    void subprocess.then(({ exitCode, signal, originalMessage }) =>
      resolve({ code: exitCode ?? null, signal: signal ?? null, error: originalMessage }),
    );
  });

  const exited = gone.then(async (exit) => {
    // On Windows the id of an ended process may already be another's.
    if (pid !== undefined && process.platform !== 'win32') await killTree(pid, await descendants);
    release?.();
    // Something that escaped may hold the pipes open for good.
    await Promise.race([subprocess, delay(GRACE_MS, undefined, { ref: false })]);
    return exit;
  });

  async function end(): Promise<Exit> {
    const { exitCode, signalCode } = subprocess.nodeChildProcess;
    if (pid === undefined || descendants || exitCode !== null || signalCode !== null) return exited;
    descendants = descendantsOf(pid);
    await signalTree(pid, await descendants, 'SIGTERM');
    if (!(await Promise.race([gone, delay(GRACE_MS)]))) await killTree(pid, await descendants);
    return exited;
  }

  return { stdin, stdout, stderr, exited, end };
}
