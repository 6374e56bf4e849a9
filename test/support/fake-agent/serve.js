// The agent's side of ACP v1.
import { createPeer } from './peer.js';
import { sessionStore } from './sessions.js';
import { createTurn, promptText, Reply, runSteps } from './steps.js';

const CAPABILITIES = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  sessionCapabilities: { list: {}, resume: {}, close: {} },
};

/** Serves stdio until it closes. `stepsFor(text, blocks, session)` gives the steps that answer a prompt. */
export async function serve(behaviour, stepsFor) {
  const peer = createPeer(behaviour.folder);
  const sessions = sessionStore(behaviour);
  let signedIn = !behaviour.requiresAuth;

  const cancel = (session) => session?.turns.forEach((turn) => turn.cancel());
  const methods = {
    initialize: () => ({
      protocolVersion: behaviour.protocolVersion ?? 1,
      agentInfo: { name: 'fake-agent', title: behaviour.name ?? 'Fake', version: '1.0.0' },
      agentCapabilities: { ...CAPABILITIES, ...behaviour.capabilities },
      authMethods: behaviour.authMethods ?? [],
    }),
    authenticate() {
      signedIn = true;
    },
    'session/new': (params, { session }) => ({ sessionId: session.sessionId, ...session.options }),
    'session/resume': (params, { session }) => session.options,
    'session/load'({ sessionId }, { session }) {
      for (const update of session.history()) peer.send({ method: 'session/update', params: { sessionId, update } });
      return session.options;
    },
    'session/list': ({ cwd }) => ({ sessions: sessions.list().filter((info) => !cwd || info.cwd === cwd) }),
    'session/cancel': (params, { session }) => cancel(session),
    'session/close'({ sessionId }, { session }) {
      cancel(session);
      sessions.open.delete(sessionId);
    },
    'session/set_mode'({ modeId }, { session }) {
      if (session.options.modes) session.options.modes.currentModeId = modeId;
    },
    'session/set_config_option'({ configId, value }, { session }) {
      const { configOptions } = session.options;
      configOptions.find(({ id }) => id === configId).currentValue = value;
      return { configOptions };
    },
    async 'session/prompt'(params, turn) {
      for (const content of params.prompt) turn.session.remember({ sessionUpdate: 'user_message_chunk', content });
      await runSteps(stepsFor(promptText(params), params.prompt, turn.session), turn);
      return { stopReason: 'end_turn' };
    },
  };

  function sessionFor(method, params) {
    const opener = {
      'session/new': sessions.create,
      'session/load': sessions.resume,
      'session/resume': sessions.resume,
    }[method];
    if (opener && !signedIn) throw Reply.error(-32000, 'Authentication required');
    const session = opener ? opener(params) : sessions.open.get(params.sessionId);
    if (params.sessionId && !session) throw Reply.error(-32002, `Session not found: ${params.sessionId}`);
    return session;
  }

  async function handle({ id, method, params = {} }) {
    let turn, reply;
    try {
      turn = createTurn(peer, behaviour.folder, sessionFor(method, params));
      if (method === 'session/prompt') turn.session.turns.add(turn);
      if (behaviour.on?.[method]) await runSteps(behaviour.on[method], turn);
      if (!methods[method]) throw Reply.error(-32601, `Method not found: ${method}`);
      reply = { result: (await methods[method](params, turn)) ?? {} };
    } catch (error) {
      reply = error instanceof Reply ? error.body : { error: { code: -32603, message: error.stack } };
    }
    turn?.session?.turns.delete(turn);
    if (id !== undefined) peer.send({ id, ...reply });
    if (turn?.after) await runSteps(turn.after, createTurn(peer, behaviour.folder, turn.session));
  }

  if (behaviour.ignoreSigterm) {
    process.on('SIGTERM', () => {});
    process.stdout.on('error', () => {});
    setInterval(() => {}, 60_000);
  }
  peer.record('launched', { cwd: process.cwd(), args: process.argv.slice(2), env: process.env });
  await runSteps(behaviour.start ?? [], createTurn(peer, behaviour.folder));
  await peer.listen(handle);
  if (!behaviour.ignoreSigterm) process.exit();
}
