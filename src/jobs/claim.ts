// Says which window has a job. A claim is a local socket that is listened on, so it ends exactly when its process
// does: a stored process id can be reused, and a heartbeat stops while the machine sleeps.
// A killed process leaves its socket's file behind. Two windows could both replace that, so the next number is used.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Not in the temporary folder, which can differ between two windows. */
function addressOf(jobId: string, number: number): string {
  const name = `parley-${jobId}-${number}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `/tmp/${name}.sock`;
}

export async function isClaimed(jobId: string): Promise<boolean> {
  return (await freeAddress(jobId)) === null;
}

/** Resolves to the function that gives the claim up. */
export async function claim(jobId: string): Promise<() => void> {
  const address = await freeAddress(jobId);
  if (address !== null) {
    const server = createServer((socket) => socket.destroy()).unref();
    try {
      await once(server.listen(address), 'listening');
      return () => void server.close();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error('This job is busy, in this window or in another.');
}

/** Null if the job is claimed. */
async function freeAddress(jobId: string): Promise<string | null> {
  for (let number = 0; ; number++) {
    const address = addressOf(jobId, number);
    const socket = connect(address);
    try {
      await once(socket, 'connect');
      return null;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ECONNREFUSED') return code === 'ENOENT' ? address : null;
    } finally {
      socket.destroy();
    }
  }
}
