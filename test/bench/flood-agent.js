// An agent with no model. Its prompt is `{ id, shape, size, seed, rate?, steps? }`: `rate` is in updates a
// second, and `steps` are the fake agent’s, for afterwards.
// It logs when the prompt came and when it began to answer, and ends with its `id` in bold.
import { serve } from '../support/fake-agent/serve.js';
import { said, WORKLOADS, writer } from './workloads.js';

function answer({ id, shape, size, seed, rate, steps = [] }, { peer, session: { sessionId } }) {
  const prompted = Date.now();
  const lines = [...WORKLOADS[shape](size, writer(seed)), said(`\n\n**${id}**\n`)].map(
    (update) => `${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId, update } })}\n`,
  );
  const whole = rate ? '' : lines.join('');
  const began = Date.now();
  peer.record('timed', { id, prompted, began });
  const paced = (stdout, n) => () => [{ pause: Math.max(0, began + (1000 * n) / rate - Date.now()) }, { stdout }];
  return [...(rate ? lines.map(paced) : [{ stdout: whole }]), ...steps];
}

const capabilities = { sessionCapabilities: { resume: {}, close: {} } };
await serve({ name: 'Flood', folder: process.argv[2], capabilities }, (text) => [
  (turn) => answer(JSON.parse(text.match(/\{"id".*\}/)[0]), turn),
]);
