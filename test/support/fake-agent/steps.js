// What the fake agent can be told to do. A step is an object whose first known key names the action,
// or, for the demo agent, a function that returns more steps.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText, writeFiles } from '../folders.js';

const OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'always', name: 'Always Allow', kind: 'allow_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];
// It ends by itself at last, in case the test that should have killed it fails.
const STUBBORN = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 300_000); console.log('ready')";

/** Thrown to answer the current request at once. */
export class Reply {
  constructor(body) {
    this.body = body;
  }

  static error = (code, message) => new Reply({ error: { code, message } });
}

export const promptText = ({ prompt }) =>
  prompt.map((block) => block.text ?? block.resource?.text ?? block.uri ?? '').join('\n');

export function createTurn(peer, folder, session) {
  const turn = { peer, folder, session, cwd: session?.cwd ?? process.cwd(), answers: {}, cancelled: false };
  turn.cancel = () => (turn.cancelled = !turn.ignoresCancel);
  return turn;
}

export async function runSteps(steps, turn) {
  for (const step of [steps].flat()) {
    if (typeof step === 'function') {
      await runSteps(step(turn), turn);
      continue;
    }
    const action = Object.keys(step).find((key) => key in ACTIONS);
    if (!action) throw new Error(`Unknown step: ${JSON.stringify(step)}`);
    await ACTIONS[action](step, turn);
    if (turn.cancelled) throw new Reply({ result: { stopReason: 'cancelled' } });
  }
}

/** Replaces `$cwd` and `$sessionId` inside strings, and a whole `$name.field` with that field of an earlier answer. */
function expand(value, turn) {
  return JSON.parse(JSON.stringify(value), (_, item) => {
    if (typeof item !== 'string') return item;
    const [, name, field] = item.match(/^\$(\w+)\.(\w+)$/) ?? [];
    return (
      turn.answers[name]?.[field] ??
      item.replaceAll('$cwd', () => turn.cwd).replaceAll('$sessionId', turn.session?.sessionId)
    );
  });
}

function update(body, turn, sessionId = turn.session.sessionId) {
  if (sessionId === turn.session.sessionId) turn.session.remember(body);
  turn.peer.send({ method: 'session/update', params: { sessionId, update: body } });
}

function stream(sessionUpdate, chunks, turn) {
  for (const text of [chunks].flat()) update({ sessionUpdate, content: { type: 'text', text } }, turn);
}

async function poll(done, turn) {
  while (!done() && !turn.cancelled) await sleep(10);
}

const waitFor = (gate, turn) => poll(() => fs.existsSync(path.resolve(turn.folder, gate)), turn);
const write = (stream, text) => new Promise((resolve) => stream.write(text, resolve));

function finish(body) {
  throw new Reply(body);
}

async function request({ request: method, params, as, withdrawOn }, turn) {
  const { id, answer } = turn.peer.request(method, expand({ sessionId: turn.session?.sessionId, ...params }, turn));
  if (withdrawOn) {
    void waitFor(withdrawOn, turn).then(() =>
      turn.peer.send({ method: '$/cancel_request', params: { requestId: id } }),
    );
  }
  const result = await answer;
  if (as) turn.answers[as] = result;
  return result;
}

async function permission({ permission: call, options = OPTIONS, allowed = [], rejected = [], withdrawOn }, turn) {
  const toolCall = expand({ toolCallId: randomUUID(), title: 'Fake tool', status: 'pending', ...call }, turn);
  update({ sessionUpdate: 'tool_call', ...toolCall }, turn);
  const answer = await request(
    { request: 'session/request_permission', params: { toolCall, options }, withdrawOn },
    turn,
  );
  const chosen = options.find(({ optionId }) => optionId === answer?.outcome.optionId);
  const allows = chosen?.kind.startsWith('allow');
  update(
    { sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status: allows ? 'completed' : 'failed' },
    turn,
  );
  if (chosen) await runSteps(allows ? allowed : rejected, turn);
}

const ACTIONS = {
  request,
  permission,
  say: (step, turn) => stream('agent_message_chunk', step.say, turn),
  think: (step, turn) => stream('agent_thought_chunk', step.think, turn),
  update: (step, turn) => update(expand(step.update, turn), turn, step.sessionId),
  notify: (step, turn) => turn.peer.send({ method: step.notify, params: expand(step.params ?? {}, turn) }),
  stdout: (step) => write(process.stdout, step.stdout),
  stderr: (step) => write(process.stderr, step.stderr),
  all: (step, turn) => Promise.all(step.all.map((steps) => runSteps(steps, turn))),
  async repeat(step, turn) {
    for (let done = 0; done < step.repeat; done++) await runSteps(step.steps, turn);
  },
  write: (step, turn) => writeFiles(turn.cwd, { [expand(step.write, turn)]: step.content }),
  delete: (step, turn) => writeFiles(turn.cwd, { [expand(step.delete, turn)]: null }),
  read(step, turn) {
    const content = readText(turn.cwd, expand(step.read, turn));
    if (step.as) turn.answers[step.as] = { content };
    turn.peer.record('read', { path: step.read, content });
  },
  wait: (step, turn) => waitFor(step.wait, turn),
  pause: (step) => sleep(step.pause),
  hang: (step, turn) => poll(() => false, turn),
  ignoreCancel: (step, turn) => (turn.ignoresCancel = true),
  async grandchild(step, turn) {
    const child = spawn(process.execPath, ['-e', STUBBORN], {
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: step.grandchild.detached,
    });
    await once(child.stdout, 'data');
    turn.peer.record('spawned', { grandchild: child.pid });
  },
  async crash({ crash }) {
    await write(process.stdout, '');
    if (typeof crash === 'string') process.kill(process.pid, crash);
    else process.exit(Number(crash));
  },
  error: (step) => finish({ error: { code: -32603, message: 'Internal error', ...step.error } }),
  stop: (step) => finish({ result: { stopReason: step.stop } }),
  result: (step) => finish({ result: step.result }),
  after: (step, turn) => (turn.after = step.after),
};
