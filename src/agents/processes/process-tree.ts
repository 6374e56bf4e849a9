// The reaper runs this file as it is, so it uses only syntax that Node can strip.
import { execFile } from 'node:child_process';
import path from 'node:path';
import pidtree from 'pidtree';

/** A process may leave its group, so its descendants are listed while they can still be traced to it. */
export async function descendantsOf(pid: number): Promise<number[]> {
  return process.platform === 'win32' ? [] : await pidtree(pid).catch(() => []);
}

/** Signals the group that `pid` leads, and each of `descendants` with any group that it leads. */
export async function signalTree(pid: number, descendants: number[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
  if (process.platform === 'win32') {
    const taskkill = path.join(process.env['SystemRoot'] ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    return new Promise((resolve) =>
      execFile(taskkill, ['/pid', String(pid), '/T', '/F'], { windowsHide: true }, () => resolve()),
    );
  }
  for (const target of [-pid, ...descendants.flatMap((descendant) => [-descendant, descendant])]) {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already, or leads no group.
    }
  }
}
