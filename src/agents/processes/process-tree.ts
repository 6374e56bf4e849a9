// The reaper runs this file as it is, so it uses only syntax that Node can strip.
import { execFile } from 'node:child_process';
import path from 'node:path';

type Signal = 'SIGSTOP' | 'SIGTERM' | 'SIGKILL';

/**
 * The members of the group that `pid` leads or led, and all below them. A process may leave its group, and can be
 * traced to it only for as long as its parent lives.
 */
export async function descendantsOf(pid: number): Promise<number[]> {
  if (process.platform === 'win32' || !signalled(-pid, 0)) return [];
  const table = await outputOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=']);
  const rows = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number) as [number, number, number]);
  const found = new Set([pid]);
  for (const known of found) {
    for (const [id, parent, group] of rows) if (parent === known || group === known) found.add(id);
  }
  return [...found].slice(1);
}

/** Signals the group that `pid` leads, and each of `descendants` with any group that it leads. */
export async function signalTree(pid: number, descendants: number[], signal: Signal): Promise<void> {
  if (process.platform !== 'win32') {
    for (const target of [-pid, ...descendants.flatMap((each) => [-each, each])]) signalled(target, signal);
  } else if (signal !== 'SIGSTOP') {
    const taskkill = path.join(process.env['SystemRoot'] ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    await outputOf(taskkill, ['/pid', String(pid), '/T', '/F']);
  }
}

/** Stops the group first, so that none of it can end, and so hide its children, while they are being listed. */
export async function killTree(pid: number, known: number[] = []): Promise<void> {
  await signalTree(pid, [], 'SIGSTOP');
  await signalTree(pid, [...known, ...(await descendantsOf(pid))], 'SIGKILL');
}

/** False if the process has ended already, or leads no group. */
function signalled(target: number, signal: Signal | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

function outputOf(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) =>
    execFile(program, args, { windowsHide: true, maxBuffer: Infinity }, (_error, stdout) => resolve(stdout)),
  );
}
