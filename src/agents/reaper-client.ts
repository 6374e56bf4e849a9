import { spawn, type ChildProcessByStdio } from 'node:child_process';
import path from 'node:path';
import type { Writable } from 'node:stream';

let reaper: ChildProcessByStdio<Writable, null, null> | undefined;
const watched = new Set<number>();

/** Has the process tree under `pid` killed if this process dies first. Returns the way to call that off. */
export function reapOnExit(pid: number): () => void {
  reaper ??= startReaper();
  watched.add(pid);
  reaper.stdin.write(`+${pid}\n`);
  return () => {
    if (!watched.delete(pid)) return;
    reaper?.stdin.write(`-${pid}\n`);
    if (watched.size > 0) return;
    reaper?.stdin.end();
    reaper = undefined;
  };
}

function startReaper(): ChildProcessByStdio<Writable, null, null> {
  const { PATH, SystemRoot } = process.env;
  const child = spawn(process.execPath, [path.join(import.meta.dirname, 'reaper.mjs')], {
    env: { ELECTRON_RUN_AS_NODE: '1', PATH, SystemRoot },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  // Agents work without it; they only lose this last line of defence.
  child.on('error', () => {}).stdin.on('error', () => {});
  child.unref();
  return child;
}
