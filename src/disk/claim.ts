// Says which window is at work on a job or a chat. A claim is a local socket that is listened on, so it ends exactly
// when its process does: a stored process id can be reused, and a heartbeat stops while the machine sleeps.
// A killed process leaves its socket's file behind. Two windows could both replace that, so the next number is used.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Not in the temporary folder, which can differ between two windows. */
function addressOf(id: string, number: number): string {
  const name = `parley-${id}-${number}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `/tmp/${name}.sock`;
}

export async function isClaimed(id: string): Promise<boolean> {
  return (await freeAddress(id)) === null;
}

/** Resolves to the function that gives the claim up, or to null if someone has it. */
export async function claim(id: string): Promise<(() => void) | null> {
  const address = await freeAddress(id);
  if (address === null) return null;
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), 'listening');
    return () => void server.close();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    return null;
  }
}

/** Null if it is claimed. */
async function freeAddress(id: string): Promise<string | null> {
  for (let number = 0; ; number++) {
    const address = addressOf(id, number);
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
