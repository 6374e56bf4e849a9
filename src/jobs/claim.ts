// Says which window has a job. A claim is a local socket that is listened on, so it ends exactly when its process
// does: a stored process id can be reused, and a heartbeat stops while the machine sleeps.
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';

const WINDOWS = process.platform === 'win32';

/** Not the temporary folder, which can differ between two windows. */
function addressOf(jobId: string): string {
  return WINDOWS ? `\\\\.\\pipe\\parley-${jobId}` : `/tmp/parley-${jobId}.sock`;
}

export async function isClaimed(jobId: string): Promise<boolean> {
  const socket = connect(addressOf(jobId));
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

/** Resolves to the function that gives the claim up. */
export async function claim(jobId: string): Promise<() => void> {
  try {
    return await listen(jobId);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (await isClaimed(jobId)) throw new Error('This job is busy, in this window or in another.', { cause: error });
    // A process that was killed leaves the socket's file behind.
    if (!WINDOWS) await rm(addressOf(jobId), { force: true });
    return listen(jobId);
  }
}

async function listen(jobId: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(addressOf(jobId)), 'listening');
  return () => void server.close();
}
