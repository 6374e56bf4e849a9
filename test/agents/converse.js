// One turn with a launched agent, with nothing between them but the connection.
import { Connection } from '../../src/agents/acp/connection.ts';

const quiet = { info() {}, warn() {}, error() {} };

/** Every request is answered with an option of the kind `answer`. The prompt is repeated while `turns` says so. */
export async function converse(launch, { answer = 'reject_once', turns = () => false } = {}) {
  const connection = new Connection(launch, process.env.PARLEY_TEST_LOG ? console : quiet, '0.0.0');
  const request = (method, params) => connection.call((agent) => agent.request(method, params));
  const updates = [];
  const asked = [];
  const peer = {
    readFile: async () => undefined,
    async permission(call, options) {
      asked.push(call);
      return { optionId: options.find(({ kind }) => kind === answer).id };
    },
  };
  try {
    const { agentCapabilities } = await connection.ready;
    const { servers } = await launch.mcpServers(agentCapabilities, []);
    const { sessionId } = await request('session/new', {
      cwd: launch.cwd,
      mcpServers: servers,
      _meta: launch.sessionMeta,
    });
    connection.attach(sessionId, { peer, source: '', update: (update) => updates.push(update) });
    await request('session/set_mode', { sessionId, modeId: launch.mode });
    if (launch.lock && agentCapabilities.sessionCapabilities?.title) {
      await request('session/set_title', { sessionId, title: 'Locked' });
    }
    let reply;
    do reply = await request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go on.' }] });
    while (turns(reply));
    return { updates, asked };
  } finally {
    await connection.end();
  }
}
