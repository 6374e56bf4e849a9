import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `probe` until it returns something truthy. What it last threw becomes the cause of the timeout. */
export async function until(what, probe, timeout = 60_000) {
  const failure = new Error(`Timed out waiting for ${what}`);
  for (const end = Date.now() + timeout; Date.now() < end; await sleep(25)) {
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      failure.cause = error;
    }
  }
  throw failure;
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // An orphan stays a zombie in a container whose first process does not reap.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const untilGone = (pid) => until(`process ${pid} to end`, () => !isAlive(pid));
