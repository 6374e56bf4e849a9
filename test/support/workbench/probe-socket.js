// The test's end of the probe extension: a socket in a private folder, to which each extension host connects.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { tempFolder } from '../folders.js';
import { until } from '../until.js';

export async function listenForProbe() {
  const name = path.join(tempFolder(), 'probe');
  const address = process.platform === 'win32' ? path.join('\\\\?\\pipe', name) : name;
  const waiting = new Map();
  let lastId = 0;
  let current;

  const server = net.createServer((socket) => {
    current = socket;
    const lines = readline.createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      const { id, result, error } = JSON.parse(line);
      if (error) waiting.get(id).reject(new Error(`In the extension host: ${error}`));
      else waiting.get(id).resolve(result);
    });
  });
  await once(server.listen(address).unref(), 'listening');

  return {
    address,
    /** Makes `evaluate` wait for the next extension host. */
    forget: () => (current = undefined),
    async evaluate(run, argument) {
      const socket = await until('the extension host to start', () => current);
      const id = ++lastId;
      waiting.set(id, Promise.withResolvers());
      socket.write(`${JSON.stringify({ id, source: String(run), argument })}\n`);
      return waiting.get(id).promise;
    },
  };
}
