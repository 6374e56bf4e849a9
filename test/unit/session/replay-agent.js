// Plays the agent's side of a recording. It waits for the client wherever the recorded agent did.
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const FOLLOWED = new Set(['initialize', 'session/new', 'session/prompt', 'session/cancel']);
const [file, cwd] = process.argv.slice(2);
const lines = fs
  .readFileSync(file, 'utf8')
  .replaceAll('/home/user/project', JSON.stringify(cwd).slice(1, -1))
  .trim()
  .split('\n');
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

async function receive(isWanted) {
  for (let next; !(next = await input.next()).done;) {
    const message = JSON.parse(next.value);
    if (isWanted(message)) return message;
    if (message.method && 'id' in message) send({ id: message.id, result: {} });
  }
  process.exit();
}

const liveIds = new Map();
for (const { from, message } of lines.map((line) => JSON.parse(line))) {
  const { id, method } = message;
  if (from === 'agent') {
    if (method) send(message);
    else if (liveIds.has(id)) send({ ...message, id: liveIds.get(id) });
  } else if (!method) await receive((got) => !got.method && got.id === id);
  else if (FOLLOWED.has(method)) liveIds.set(id, (await receive((got) => got.method === method)).id);
}
await receive(() => false);
