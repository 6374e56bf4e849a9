// JSON-RPC over stdio with no validation, so that the agent can say things that the SDK would refuse to.
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';

export function createPeer(folder) {
  const waiting = new Map();
  let lastId = 0;

  const record = (event, details) =>
    fs.appendFileSync(path.join(folder, 'log.jsonl'), `${JSON.stringify({ event, pid: process.pid, ...details })}\n`);
  const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

  function request(method, params) {
    const id = ++lastId;
    const answer = new Promise((resolve) => waiting.set(id, { method, params, resolve }));
    send({ id, method, params });
    return { id, answer };
  }

  /** Hands requests and notifications to `handle` until stdin closes. A second answer to one request is logged too. */
  async function listen(handle) {
    for await (const line of readline.createInterface({ input: process.stdin })) {
      const message = JSON.parse(line);
      if (message.method) {
        record('received', message);
        handle(message);
      } else {
        const { resolve, ...asked } = waiting.get(message.id) ?? {};
        record('answered', { ...asked, ...message });
        resolve?.(message.result);
      }
    }
  }

  return { record, send, request, listen };
}
