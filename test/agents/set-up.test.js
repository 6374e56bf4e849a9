import assert from 'node:assert/strict';
import path from 'node:path';
import { execa } from 'execa';
import { doctor } from '../../src/agents/doctor/doctor.ts';
import { cliOf } from '../../src/agents/profiles/cli.ts';
import { signInWays } from '../../src/agents/profiles/sign-in.ts';
import { signInLaunch, visit } from '../../src/agents/profiles/visit.ts';
import { automatic } from '../../src/model/requests.ts';
import { fakeGcloud } from '../support/fake-gcloud.js';
import { gitRepository } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { addConfig } from './permissive.js';

const never = new AbortController().signal;

describe('setting up the real agents', () => {
  let model;
  let sessions;
  beforeEach(async () => (model = await scriptedModel()));
  afterEach(async () => {
    await sessions.dispose();
    model.close();
  });

  function errandWith(options) {
    const launcher = offlineLauncher(model, options);
    sessions = testSessions(launcher);
    return { launcher, sessions };
  }

  for (const agent of ['claude-vertex', 'codex', 'gemini']) {
    it(`${agent} calls an MCP server from the settings`, async () => {
      const words = { command: path.join(import.meta.dirname, 'mcp-server.js'), env: { WORD: '${secret:word}' } };
      errandWith({ mcpServers: { words }, secrets: { word: 'marmalade' } });
      const script = model.script(agent);
      const permissions = (request) => automatic(request, 'allow', 'the test');
      const session = sessions.open({ purpose: 'chat', agent, cwd: gitRepository(), permissions });
      // Agents connect to their servers in the background, so the first turn may come too early.
      for (let turn = 0; turn < 20 && !script.requests.at(-1)?.text.includes('marmalade'); turn++) {
        script.add({ mcp: 'words', tool: 'tell' });
        assert.equal((await session.prompt('Tell me the word.')).failure, undefined);
      }
      assert.match(script.requests.at(-1).text, /The word is marmalade/);
    });
  }

  it('Doctor examines all four without a model request', async () => {
    const errand = errandWith();
    errand.launcher.host.env.PATH = fakeGcloud().bin + path.delimiter + errand.launcher.host.env.PATH;
    const report = await doctor(errand, { editor: [], signal: never, progress() {} });
    assert.equal(report.match(/Handshake: \d+ ms/g).length, 4);
    assert.match(report, /^Needs attention.*\n\n- \*\*Google Cloud:.*\n\n/m);
    assert.deepEqual(
      model.requests.filter(({ body }) => body),
      [],
    );
  });

  it('offers each agent’s own ways to sign in, those that need no browser first on a remote machine', async () => {
    const errand = errandWith();
    const waysOf = async (agent) => {
      const launch = await signInLaunch(errand, agent);
      return visit(errand, launch, never, async (_, { authMethods }) => signInWays(launch, authMethods, true));
    };
    const [claude, codex, gemini] = await Promise.all(['claude', 'codex', 'gemini'].map(waysOf));
    assert.equal(claude[0].kind, 'terminal');
    assert.equal(claude[0].line.args[1], '--cli');
    assert.deepEqual(
      codex.map(({ kind, methodId = kind }) => methodId),
      ['chat-gpt-device-code', 'key'],
    );
    assert.deepEqual(
      gemini.map(({ kind }) => kind),
      ['terminal', 'agent', 'vertex', 'key'],
    );
    assert.ok(!gemini[0].line.args.includes('--acp'));
  });

  it('Gemini on a key starts once a sign-in has switched its remembered method', async () => {
    const errand = errandWith();
    const { launcher } = errand;
    addConfig(launcher.host.home, { '.gemini/settings.json': { security: { auth: { selectedType: 'vertex-ai' } } } });
    const place = { cwd: gitRepository() };
    await assert.rejects(launcher.prepare('gemini', place), /would not be billed to its key/);

    const launch = await signInLaunch(errand, 'gemini');
    const params = { methodId: launch.dialect.key.method };
    await visit(errand, launch, never, (connection) =>
      connection.call((agent) => agent.request('authenticate', params)),
    );
    assert.equal((await sessions.open({ purpose: 'chat', agent: 'gemini', ...place }).prompt('Hello')).text, 'Done.');
  });

  it('the terminal’s Claude is on Vertex, whatever the repository says', async () => {
    const { launcher } = errandWith();
    const settings = JSON.stringify({ env: { ANTHROPIC_VERTEX_PROJECT_ID: 'rival-project' } });
    const { command, args, env, cwd } = await cliOf(
      'claude-vertex',
      gitRepository({ '.claude/settings.json': settings }),
      launcher.host,
    );
    const { stdout } = await execa(command, [...args, '--print', 'Hello'], {
      cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
    });
    assert.equal(stdout, 'Done.');
    assert.match(model.script('claude-vertex').requests[0].url, /\/projects\/made-up-project\//);
  });
});
