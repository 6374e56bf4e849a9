// A model server on loopback for the real agents. Each step of a script answers one request of an agent's main loop.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { zstdDecompressSync } from 'node:zlib';
import { anthropic } from './scripted-model/anthropic.js';
import { gemini } from './scripted-model/gemini.js';
import { openai } from './scripted-model/openai.js';

export { agentEnv, offline } from './scripted-model/offline.js';

function createScript() {
  const steps = [];
  const requests = [];
  return {
    requests,
    add: (...more) => void steps.push(...more),
    reset: () => void (steps.length = requests.length = 0),
    async next(request) {
      requests.push(request);
      const step = (steps[0]?.always ? steps[0] : steps.shift()) ?? { say: 'Done.' };
      return typeof step === 'function' ? step(request) : step;
    },
  };
}

/** A string streams word by word. In a list, a promise holds the stream until it settles. */
async function* chunksOf(say) {
  for await (const chunk of typeof say === 'string' ? say.split(/(?<= )/) : say) {
    if (typeof chunk === 'string') yield chunk;
  }
}

async function readRequest(incoming) {
  const { url, headers } = incoming;
  const bytes = await buffer(incoming);
  const text = (headers['content-encoding'] === 'zstd' ? zstdDecompressSync(bytes) : bytes).toString();
  // Codex takes its address from a file that all its profiles share, so its made-up key names the script.
  const script = headers.authorization?.match(/made-up-for-(.+)/)?.[1] ?? url.split('/')[1];
  return { script, url, headers, text, body: text.startsWith('{') ? JSON.parse(text) : undefined };
}

export async function scriptedModel() {
  const scripts = new Map();
  const requests = [];
  const script = (name) => scripts.get(name) ?? scripts.set(name, createScript()).get(name);

  async function answer(incoming, response) {
    const sendJson = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const request = await readRequest(incoming);
    const id = requests.push(request);
    const api = request.body && [anthropic, openai, gemini].find(({ path }) => path.test(request.url));
    if (!api) return sendJson(404, {});

    const step = api.sideJob(request) ?? (await script(request.script).next(request));
    if (step.json) return sendJson(200, step.json);
    if (step.status) {
      const message = step.message ?? http.STATUS_CODES[step.status];
      return sendJson(step.status, { type: 'error', error: { type: 'api_error', code: step.status, message } });
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const events = step.say === undefined ? api.call(step, id, request) : api.say(chunksOf(step.say), id, request);
    for await (const event of events) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  }

  const server = http.createServer((incoming, response) =>
    answer(incoming, response).catch((error) => {
      // An agent may hang up at any time; anything else, such as a failed assertion in a step, must fail the test.
      response.destroy();
      if (error.code !== 'ECONNRESET') throw error;
    }),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    script,
    close: () => server.close().closeAllConnections(),
  };
}
