// An agent that says anything at any time, and may stall or die at any point. Its first argument is a folder for its log.
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { dice } from './dice.js';

const [folder, seed] = process.argv.slice(2);
const log = (entry) => fs.appendFileSync(path.join(folder, 'log'), `${JSON.stringify(entry)}\n`);
log({ pid: process.pid });
const { below, oneIn, pick } = dice(
  `${seed}/${fs.readFileSync(path.join(folder, 'log'), 'utf8').split('"pid"').length}`,
);
const isCalm = () => fs.existsSync(path.join(folder, 'calm'));

const write = (text) => process.stdout.write(text);
const send = (message) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const sessions = ['never-opened', 'child'];
const unanswered = new Set();
let serial = 0;
let onAnswered;

const session = () => (oneIn(4) ? pick(...sessions) : sessions.at(-1));
const id = () => pick('a', 'b', 'child');
const block = () =>
  pick(
    { type: 'text', text: pick('word ', '\n\n', '```', '😀\u2028', '') },
    { type: 'image', mimeType: 'image/png', data: '' },
    { type: 'resource_link', name: 'n', uri: 'u' },
  );
const junk = () => pick(null, 7, 'text', [], {}, [null], { type: 'unknown' }, true);
const call = () => ({
  toolCallId: id(),
  title: 'Call',
  kind: pick('edit', 'execute', undefined),
  status: pick('pending', 'in_progress', 'completed', 'failed', undefined),
  content: pick(
    undefined,
    [{ type: 'content', content: block() }],
    [{ type: 'diff', path: 'f', newText: 'x' }],
    [{ type: 'terminal', terminalId: id() }],
  ),
  _meta: pick(undefined, { terminal_output_delta: { data: 'out' } }, { terminal_exit: junk() }),
});
const option = () => ({
  id: 'mode',
  name: 'Mode',
  category: 'mode',
  type: 'select',
  currentValue: id(),
  options: [{ value: 'a', name: 'A' }],
});

const UPDATES = {
  agent_message_chunk: () => ({ content: block(), messageId: pick(id(), undefined) }),
  agent_thought_chunk: () => ({ content: block() }),
  user_message_chunk: () => ({ content: block() }),
  tool_call: call,
  tool_call_update: call,
  plan: () => ({ entries: [{ content: 'Step', priority: 'low', status: 'pending' }] }),
  plan_update: () => ({ plan: { type: pick('markdown', 'unknown'), planId: id(), content: '# Plan' } }),
  plan_removed: () => ({ planId: id() }),
  current_mode_update: () => ({ currentModeId: id() }),
  config_option_update: () => ({ configOptions: [option()] }),
  available_commands_update: () => ({ availableCommands: [{ name: id(), description: '' }] }),
  session_info_update: () => ({ title: pick('Title', null) }),
  usage_update: () => ({ used: below(9), size: below(9), cost: { amount: below(5), currency: pick('USD', 'EUR') } }),
  notice: () => ({ severity: pick('error', 'unknown'), title: 'Notice' }),
  compaction_update: () => ({ compactionId: id(), status: pick('in_progress', 'completed') }),
  compaction_summary_chunk: () => ({ compactionId: id(), content: block() }),
  subagent_update: () => ({
    sessionId: pick('child', session()),
    state: { state: pick('running', 'idle', 'unknown') },
  }),
  session_message: () => ({ messageId: id(), content: [block()] }),
  from_the_future: () => ({}),
};
const REQUESTS = {
  'session/request_permission': () => ({
    toolCall: call(),
    options: pick([], [{ optionId: 'y', name: 'Yes', kind: 'allow_once' }]),
  }),
  'fs/read_text_file': () => ({ path: pick('f', '../outside', '.', '\0'), line: below(3) }),
  'fs/write_text_file': () => ({ path: pick('f', 'd/f', '.'), content: 'x' }),
  'terminal/create': () => ({
    command: pick('no-such-program', 'echo hello', ''),
    cwd: pick(undefined, '/no/such/folder'),
  }),
  'terminal/wait_for_exit': () => ({ terminalId: id() }),
  'elicitation/create': () => ({
    mode: pick('form', 'url', 'unknown'),
    message: '?',
    requestedSchema: { properties: { p: junk() } },
  }),
  'unknown/method': () => ({}),
};

/** Now and then replaces one field with a value of the wrong type. */
const spoiled = (object) => (oneIn(8) ? { ...object, [pick(...Object.keys(object))]: junk() } : object);

function update() {
  const sessionUpdate = pick(...Object.keys(UPDATES));
  send({
    method: 'session/update',
    params: spoiled({ sessionId: session(), update: spoiled({ sessionUpdate, ...UPDATES[sessionUpdate]() }) }),
  });
}

function request() {
  const method = pick('session/request_permission', pick(...Object.keys(REQUESTS)));
  unanswered.add(++serial);
  send({ id: serial, method, params: spoiled({ sessionId: session(), ...REQUESTS[method]() }) });
}

function misbehave() {
  for (let left = below(12); left > 0; left--) {
    if (oneIn(120)) process.kill(process.pid, pick('SIGKILL', 'SIGTERM'));
    else if (oneIn(60)) for (let n = 0; n < 1500; n++) update();
    else if (oneIn(12))
      write(
        pick('banner\n', '\r\n', '{"cut off\n', '[]\n', '{"id":{}}\n', '{"method":7}\n', '{"id":999,"result":{}}\n'),
      );
    else if (oneIn(11)) send({ method: '$/cancel_request', params: { requestId: below(serial + 1) } });
    else if (oneIn(4)) request();
    else update();
  }
}

function resultFor(method, params) {
  if (method === 'initialize') {
    const sessionCapabilities = pick({}, { resume: {}, close: {} });
    return {
      protocolVersion: 1,
      agentCapabilities: { loadSession: !oneIn(3), sessionCapabilities },
      _meta: { steering: { supported: true } },
    };
  }
  if (method === 'session/prompt') return { stopReason: pick('end_turn', 'end_turn', 'cancelled', 'refusal') };
  if (method === '_session/steering') return { outcome: pick('injected', 'promptRequired') };
  if (/new|load|resume/.test(method)) sessions.push(params.sessionId ?? `${process.pid}-${sessions.length}`);
  return { sessionId: sessions.at(-1), configOptions: [{ ...option(), currentValue: params.value ?? 'a' }] };
}

async function answer({ id: asked, method, params }) {
  const result = resultFor(method, params);
  if (isCalm()) {
    // The last prompt returns only once Parley has answered everything.
    while (method === 'session/prompt' && unanswered.size > 0) await new Promise((resolve) => (onAnswered = resolve));
    return send({ id: asked, result: { ...result, stopReason: 'end_turn' } });
  }
  if (method === 'session/prompt' || oneIn(3)) misbehave();
  if (oneIn(method === 'session/prompt' ? 4 : 30)) return;
  send(
    oneIn(15)
      ? { id: asked, error: pick({ code: -32000, message: 'No' }, { code: -32603, message: '', data: junk() }, junk()) }
      : { id: asked, result: oneIn(15) ? junk() : spoiled(result) },
  );
  if (oneIn(3)) misbehave();
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const message = JSON.parse(line);
  if (message.method) return 'id' in message ? answer(message) : undefined;
  if (typeof message.id === 'number' && !unanswered.delete(message.id)) log({ answeredTwice: message.id });
  onAnswered?.();
});
