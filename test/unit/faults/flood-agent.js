// Answers each prompt by sending, for ever, the message that the prompt holds, with `$n` counting up in it.
import { once } from 'node:events';
import readline from 'node:readline';

const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const RESULTS = { initialize: { protocolVersion: 1 }, 'session/new': { sessionId: 's' } };

async function flood({ message, padding = 0, to = 'stdout', deaf, times = Infinity }) {
  if (deaf) {
    process.stdin.pause();
    // With its input paused, nothing else would keep it running.
    setInterval(() => {}, 60_000);
  }
  const pattern = line(message).replace('$padding', 'x'.repeat(padding));
  for (let n = 0; n < times; n++) {
    if (!process[to].write(pattern.replaceAll('$n', n))) await once(process[to], 'drain');
  }
}

readline.createInterface({ input: process.stdin }).on('line', (text) => {
  const { id, method, params } = JSON.parse(text);
  if (method in RESULTS) process.stdout.write(line({ id, result: RESULTS[method] }));
  if (method === 'session/prompt') void flood(JSON.parse(params.prompt[0].text));
});
