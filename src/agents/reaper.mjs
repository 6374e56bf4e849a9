// Outlives the extension host just long enough to end what that started, even if the host was killed.
// The host writes "+pid" and "-pid" lines; the pipe closes when it dies.
import { createInterface } from 'node:readline';
import { killTree } from './processes/process-tree.ts';

/** @type {Set<number>} */
const running = new Set();
for await (const line of createInterface({ input: process.stdin })) {
  if (line.startsWith('+')) running.add(Number(line));
  else running.delete(-Number(line));
}
await Promise.all([...running].map((pid) => killTree(pid)));
