import assert from 'node:assert/strict';
import { rescue, review, run } from '../../../src/jobs/automation/calls.ts';
import { resultOf } from '../../../src/jobs/rescue/result.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, readText, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testTeams } from '../../support/teams.js';

const DYING = [{ say: 'So far' }, { crash: 'SIGKILL' }];
const SUBAGENT = { update: { sessionUpdate: 'subagent_update', sessionId: 'child', state: { state: 'running' } } };

describe('a job whose agent dies', () => {
  let agent, cwd, host, announced;
  const said = async ({ id }) => (await host.jobs.threadOf(id)).entries.find(({ kind }) => kind === 'message').text;

  beforeEach(() => {
    [agent, cwd, announced] = [fakeAgent(), gitRepository({ 'a.txt': 'a' }), []];
    host = testTeams(testLauncher({ agents: { fake: agent.profile } }), { folder: cwd });
    host.jobs.on('ended', ({ state }) => announced.push(state));
  });
  afterEach(() => host.dispose());

  it('in the background is interrupted, with its output and its work, and goes on from there', async () => {
    agent.script([{ write: 'b.txt', content: 'half' }, ...DYING]);
    const job = await host.run({ cwd, problem: 'It is broken', background: true });
    assert.deepEqual([job.state, await said(job)], ['interrupted', 'So far']);
    assert.match(job.result, /^\*\*Fake [^\n]+\.\*\*\n\nSo far/);
    agent.script([{ write: 'c.txt', content: 'rest' }]);
    const { changes } = await resultOf(host, await host.run({ cwd, resume: true }));
    assert.deepEqual(
      changes.map(({ path }) => path),
      ['b.txt', 'c.txt'],
    );
    assert.deepEqual([announced, agent.received('session/new').length], [['interrupted', 'completed'], 1]);
  });

  it('in the working tree, an investigation or a review is interrupted too, and a script is told of a failure', async () => {
    agent.behave({ reply: DYING });
    writeFiles(cwd, { 'a.txt': 'changed' });
    const results = await Promise.all([
      rescue(host, { problem: 'Mend it' }),
      rescue(host, { problem: 'Why?', investigate: true }),
      review(host, {}),
    ]);
    assert.deepEqual(
      results.map(({ status }) => status),
      Array(3).fill('failed'),
    );
    assert.deepEqual(announced, Array(3).fill('interrupted'));
    assert.deepEqual(await Promise.all(host.jobs.all().map(said)), Array(3).fill('So far'));
    assert.equal(readText(cwd, 'a.txt'), 'changed');
  });

  it('after its turn, with a subagent at work, is not taken for done', async () => {
    agent.behave({ reply: [SUBAGENT, { after: [{ crash: 1 }] }] });
    const [job, error] = await Promise.all([
      host.run({ cwd, problem: 'It is broken' }),
      run(host, { prompt: 'Hi' }).catch((thrown) => thrown),
    ]);
    assert.deepEqual([job.state, error.failure?.cause], ['interrupted', 'crash']);
  });

  it('is interrupted in its chat too', async () => {
    agent.script(DYING);
    const chat = host.sessions.open({ purpose: 'chat', agent: 'fake', cwd });
    await host.run({ cwd, problem: 'It is broken', chatId: chat.id });
    assert.equal(chat.thread.entries.find(({ kind }) => kind === 'job').status, 'interrupted');
  });

  it('before it has started has failed', async () => {
    agent.behave({ start: [{ crash: 127 }] });
    assert.equal((await host.run({ cwd, problem: 'It is broken' })).state, 'failed');
  });
});
