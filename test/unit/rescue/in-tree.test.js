import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { parseRescueOptions } from '../../../src/jobs/rescue/options.ts';
import { runCommand } from '../../../src/jobs/rescue/run-command.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testRescues } from '../../support/rescues.js';
import { until, untilGone } from '../../support/until.js';

const edit = (file, content = 'new\n', ...others) => ({
  permission: { title: file, kind: 'edit', locations: [file, ...others].map((each) => ({ path: each })) },
  allowed: [{ write: file, content }],
});
const run = (command) => ({ permission: { title: command, kind: 'execute', rawInput: { command } } });

describe('a rescue in the working tree', () => {
  let agent, cwd, rescues;
  const openWindow = (settings, launcherOptions) =>
    (rescues = testRescues(testLauncher({ agents: { fake: agent.profile }, ...launcherOptions }), settings));
  /** Gives every request that reaches the user the same answer, and lists their titles. */
  function answerAll(optionId) {
    const { requests } = rescues.sessions;
    const asked = [];
    requests.onChange(
      (pending) => requests.has(pending) && asked.push(pending.request.title) && pending.reply({ optionId }),
    );
    return asked;
  }

  beforeEach(() => {
    agent = fakeAgent();
    cwd = gitRepository({ 'a.txt': 'old\n', '.gitignore': '.env\nbuild/\n' });
    openWindow();
  });
  afterEach(() => rescues.dispose());

  it('approves only the edits that a checkpoint can undo and that configure nothing', async () => {
    const outside = tempFolder();
    writeFiles(cwd, { '.env': 'KEY=1\n' });
    fs.symlinkSync(outside, path.join(cwd, 'link'));
    const guarded = [
      '.git/config',
      '.vscode/tasks.json',
      'sub/.claude/settings.json',
      '.env',
      'build/new.js',
      'link/x',
      path.join(outside, 'y'),
    ];
    agent.script([
      edit('a.txt'),
      edit('src/b.txt'),
      edit('.gitignore', 'build/\n'),
      ...guarded.map((file) => edit(file)),
      edit('c.txt', '', '.git/config'),
      { permission: { title: 'no path', kind: 'edit' } },
      { permission: { title: 'mode', kind: 'switch_mode' } },
    ]);
    const asked = answerAll('reject');
    const job = await rescues.run({ cwd, problem: 'It is broken' });
    assert.deepEqual(asked, [...guarded, 'c.txt', 'no path', 'mode']);
    assert.deepEqual([job.state, job.summary], ['completed', '3 files changed.']);
    assert.deepEqual([readText(cwd, 'a.txt'), readText(cwd, '.env')], ['new\n', 'KEY=1\n']);
  });

  it('asks about commands until all are allowed, and never sends the agent an "always"', async () => {
    agent.script([{ all: [run('one'), run('two')] }, run('three'), edit('.env')]);
    const { ended } = await rescues.start({ cwd, problem: 'It is broken' });
    const first = await rescues.pending();
    assert.deepEqual(
      first.request.options.map(({ name }) => name),
      ['Allow', 'Allow All Commands in This Rescue', 'Reject'],
    );
    const asked = answerAll('reject');
    first.reply({ optionId: first.request.options[1].id });
    await ended;
    assert.deepEqual(asked, ['.env']);
    assert.deepEqual(
      agent.answers().map(({ result }) => result.outcome.optionId),
      ['allow', 'allow', 'allow', 'reject'],
    );
  });

  it('approves commands by the setting, but nothing under the strict policy, even when resumed', async () => {
    openWindow({ approveCommands: true });
    const asked = answerAll('allow');
    for (const label of ['free', 'strict', 'resumed']) agent.script([run(label), edit(`${label}.txt`)]);
    await rescues.run({ cwd, problem: 'Free' });
    await rescues.run({ cwd, problem: 'Strict', permissions: 'ask' });
    await rescues.run({ cwd, resume: true });
    assert.deepEqual(asked, ['strict', 'strict.txt', 'resumed', 'resumed.txt']);
  });

  it('is done only when the check passes, and gives up after its tries', async () => {
    const check = 'cat a.txt; grep -q right a.txt';
    agent.script([edit('a.txt', 'wrong\n'), { say: 'Fixed!' }]);
    agent.script([edit('a.txt', 'still wrong\n'), { say: 'Fixed!' }]);
    const failed = await rescues.run({ cwd, problem: 'It is broken', check, tries: 2 });
    assert.equal(failed.state, 'failed');
    assert.match(failed.summary, /still fails after 2 tries \(exit code 1\)/);
    assert.match(agent.prompts()[1], /try 2 of 2[^]*\nwrong\n/);

    agent.script([edit('a.txt', 'right\n')]);
    const job = await rescues.run({ cwd, resume: true, problem: 'Try the other way' });
    assert.deepEqual([job.id, job.state, job.summary], [failed.id, 'completed', 'The check passes. 1 file changed.']);
    assert.match(agent.prompts()[2], /^Go on[^]*Try the other way/);
    assert.equal(new Set(agent.received('session/prompt').map(({ sessionId }) => sessionId)).size, 1);
  });

  it('ends a running check when it is cancelled', async () => {
    const { id } = await rescues.start({ cwd, problem: 'It hangs', check: 'echo $$ > pid; exec sleep 600' });
    const pid = await until('the check', () => Number(readText(cwd, 'pid')));
    assert.equal((await rescues.jobs.cancel(id)).state, 'cancelled');
    await untilGone(pid);
  });

  it('ends a check after 30 minutes, and does not take its exit for a pass', async () => {
    const session = rescues.sessions.open({ purpose: 'job', agent: 'fake', cwd });
    const context = { signal: new AbortController().signal, progress() {} };
    mock.timers.enable({ apis: ['setTimeout'] });
    try {
      const check = runCommand(
        { context, host: rescues },
        session,
        'Check',
        'trap "exit 0" TERM; echo up; sleep 600 & wait',
      );
      await once(session, 'patch');
      mock.timers.tick(30 * 60_000);
      const { passed, ending, output } = await check;
      assert.deepEqual([passed, ending, output], [false, 'stopped after 30 minutes', 'up\n']);
      assert.equal(session.thread.entries[0].status, 'failed');
    } finally {
      mock.timers.reset();
    }
  });

  it('does not count a cut-off answer as done, and hands it to another agent', async () => {
    const other = fakeAgent();
    openWindow({}, { agents: { fake: agent.profile, other: other.profile } });
    agent.script([{ say: 'Half a thought' }, { stop: 'max_tokens' }]);
    assert.match((await rescues.run({ cwd, problem: 'The flux is broken' })).failure.title, /cut off/);
    assert.equal((await rescues.run({ cwd, resume: true, agent: 'other' })).state, 'completed');
    assert.match(JSON.stringify(other.received('session/prompt')), /The flux is broken.*Half a thought/);
  });

  it('sends a message that came during the turn as the next prompt', async () => {
    agent.script([{ wait: 'go' }]);
    const { id, ended } = await rescues.start({ cwd, problem: 'It is broken' });
    await until('the prompt', () => agent.prompts().length);
    await rescues.jobs.message(id, 'Mind the cache');
    agent.release('go');
    await ended;
    assert.match(agent.prompts()[1], /\n\nMind the cache$/);
  });

  it('investigates in a locked copy without secrets, where nothing is approved', async () => {
    writeFiles(cwd, { 'secrets.json': '{}' });
    agent.script([{ read: 'a.txt' }, { read: 'secrets.json' }, edit('a.txt'), { say: 'The cause is in a.txt' }]);
    const job = await rescues.run({ cwd, problem: 'Why?', investigate: true });
    assert.deepEqual([job.title, job.state, readText(cwd, 'a.txt')], ['Investigate: Why?', 'completed', 'old\n']);
    assert.match(job.result, /^The cause is in a.txt/);
    assert.deepEqual(
      agent
        .log()
        .filter(({ event }) => event === 'read')
        .map(({ content }) => content),
      ['old\n', undefined],
    );
    await rescues.run({ cwd, resume: true, problem: 'Are you sure?' });
    assert.match(JSON.stringify(agent.received('session/prompt')[1]), /Are you sure\?.*The cause is in a.txt/);
    await assert.rejects(rescues.start({ cwd, resume: true, background: true }), /only be resumed as an investigation/);
  });

  it('refuses wrong options by name before anything starts', async () => {
    assert.throws(() => parseRescueOptions({ problem: 'x', backgroud: true }), /backgroud/);
    assert.throws(() => parseRescueOptions({ problem: ' ', tries: 99 }), /problem: .*tries: /);
    assert.throws(() => parseRescueOptions({ investigate: true, check: 'true' }), /check: /);
    await assert.rejects(rescues.start({ cwd }), /problem: /);
    await assert.rejects(rescues.start({ cwd, resume: true }), /no earlier rescue/);
    assert.deepEqual(rescues.jobs.all(), []);
  });
});
