import assert from 'node:assert/strict';
import path from 'node:path';
import { run } from '../../src/jobs/automation/calls.ts';
import { gitRepository, readText, writeFiles } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testTeams } from '../support/teams.js';
import { verdictOn } from '../support/verdict.js';

describe('real agents as lead and teammate', () => {
  let model, host, cwd, asked;

  before(async () => (model = await scriptedModel()));
  after(() => model.close());
  beforeEach(() => {
    cwd = gitRepository({ 'a.txt': 'one\n' });
    host = testTeams(offlineLauncher(model), { teammates: ['claude-vertex', 'codex', 'gemini'], folder: cwd });
    asked = [];
    const { requests } = host.sessions;
    requests.onChange((pending) => {
      if (!requests.has(pending)) return;
      asked.push(`${pending.asker.agent}: ${pending.request.tool}`);
      pending.reply({ optionId: pending.request.options.find(({ kind }) => kind === 'allow_once').id });
    });
  });
  afterEach(() => host.dispose());

  /** Gives the chat, and what its model was sent once the tool had answered. */
  async function lead(agent, tool, input, mode) {
    const script = model.script(agent);
    script.add({ mcp: 'parley', tool, input }, { say: 'Thanks.' });
    const chat = host.sessions.open({ purpose: 'chat', agent, cwd, mode });
    const { text, failure } = await chat.prompt('Use a teammate');
    assert.deepEqual([text, failure], ['Thanks.', undefined]);
    assert.equal(
      chat.thread.entries.find(({ kind }) => kind === 'job')?.status,
      'completed',
      script.requests.at(-1).text.slice(-3000),
    );
    const token = chat.launch.secrets.at(-1);
    assert.ok(!JSON.stringify([chat.thread, host.sessions.logged, model.requests]).includes(token));
    return { chat, received: script.requests.at(-1).text };
  }

  it('Claude has Codex review', async () => {
    writeFiles(cwd, { 'a.txt': 'two\n' });
    model.script('codex').add({ say: verdictOn('a.txt', ['high', 'Off by one']) });
    assert.match((await lead('claude', 'review', { agent: 'codex' })).received, /Off by one, in full/);
  });

  it('Codex asks Gemini', async () => {
    model.script('gemini').add({ say: 'Use a queue here.' });
    const { received } = await lead('codex', 'ask', { agent: 'gemini', question: 'Which design?' });
    assert.match(received, /Use a queue here/);
  });

  it("Gemini has Claude on Vertex rescue it, with the user's leave, as a part of its own turn", async () => {
    const script = model.script('claude-vertex');
    script.add({ write: path.join(cwd, 'b.txt'), content: 'new\n' }, { say: 'It lacked a file.' });
    const { chat, received } = await lead('gemini', 'rescue', { problem: 'It fails' });
    assert.match(received, /It lacked a file/);
    assert.deepEqual([asked.slice(-2), readText(cwd, 'b.txt')], [['gemini: other', 'claude-vertex: edit'], 'new\n']);
    assert.doesNotMatch(JSON.stringify(script.requests.at(-1).body.tools), /parley/);
    assert.equal(chat.thread.entries.find(({ kind }) => kind === 'changes').files[0].path, 'b.txt');
  });

  it('Claude in plan mode passes on none of its allow rules', async () => {
    host.sessions.host.rules = () => [{ action: 'allow', kind: 'edit' }];
    model.script('claude-vertex').add({ write: path.join(cwd, 'b.txt'), content: 'new\n' }, { say: 'Written.' });
    await lead('claude', 'rescue', { problem: 'It fails' }, 'plan');
    assert.deepEqual(asked.slice(-2), ['claude: other', 'claude-vertex: edit']);
  });

  it('Codex tells Claude on Vertex more in mid-turn', async () => {
    const [working, told] = [Promise.withResolvers(), Promise.withResolvers()];
    const mate = model.script('claude-vertex');
    mate.add(() => (working.resolve(), { say: ['Looking. ', told.promise] }), { say: 'Noted.' });
    const call = (tool, input) => ({ mcp: 'parley', tool, input: { job: host.jobs.all()[0].id, ...input } });
    const script = model.script('codex');
    script.add(
      { mcp: 'parley', tool: 'rescue', input: { agent: 'claude-vertex', problem: 'It fails', background: true } },
      () => working.promise.then(() => call('message', { text: 'Mind the cache' })),
      () => (told.resolve(), call('result')),
    );
    await host.sessions.open({ purpose: 'chat', agent: 'codex', cwd }).prompt('Use a teammate');
    assert.match(mate.requests.at(-1).text, /Mind the cache/);
    assert.match(script.requests.at(-1).text, /Delivered\.[^]*completed[^]*Noted\./);
  });

  it('a script that always allows leaves Claude in the mode that asks', async () => {
    const write = (name) => ({ write: path.join(cwd, name), content: 'new\n' });
    model.script('claude').add(write('b.txt'), write('c.txt'), { say: 'Both.' });
    const decisions = [];
    const onUpdate = (update) => update.type === 'permission' && decisions.push(update.decision);
    const result = await run(host, { agent: 'claude', prompt: 'Write', permissions: 'allow_always', onUpdate });
    assert.deepEqual([decisions.length, readText(cwd, 'c.txt'), result.text, asked], [2, 'new\n', 'Both.', []]);
    assert.ok(result.usage.tokens.total > 0 && result.agent.version && result.agent.model);
  });
});
