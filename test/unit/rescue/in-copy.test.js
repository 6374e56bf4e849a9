import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { discardRescue, resultOf } from '../../../src/jobs/rescue/result.ts';
import { fakeAgent } from '../../support/fake.js';
import { git, gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testRescues } from '../../support/rescues.js';
import { until } from '../../support/until.js';

const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;

describe('a rescue in the background', () => {
  let agent, cwd, rescues;
  const openWindow = (settings, trusted = true) =>
    (rescues = testRescues(testLauncher({ agents: { fake: agent.profile }, trusted }), settings));
  const rescue = (more) => rescues.run({ cwd, problem: 'It is broken', background: true, ...more });
  const copyOf = ({ id }) => path.join(rescues.jobs.files.dir(id), 'copy', path.basename(cwd));
  const changedBy = async (job) => (await resultOf(rescues, job)).changes.map((change) => change.path);

  beforeEach(() => {
    agent = fakeAgent();
    cwd = gitRepository({ 'a.txt': lines(1, 6), 'b.txt': 'b\n', '.gitignore': 'node_modules/\n.env\n*.log\n' });
    openWindow();
  });
  afterEach(() => rescues.dispose());

  it('runs beside another on uncommitted work, and marks where the two overlap', async () => {
    writeFiles(cwd, { 'a.txt': lines(1, 'uncommitted'), 'new.txt': 'untracked\n' });
    const status = git(cwd, 'status', '--porcelain');
    agent.script([{ wait: 'go' }, { write: 'a.txt', content: lines('one', 'uncommitted') }, { delete: 'new.txt' }], {
      when: 'First',
    });
    agent.script([{ wait: 'go' }, { write: 'a.txt', content: lines('uno', 'uncommitted') }], { when: 'Second' });
    const running = [rescue({ problem: 'First' }), rescue({ problem: 'Second' })];
    await until('both prompts', () => agent.prompts().length === 2);
    agent.release('go');
    const [first, second] = await Promise.all(running);
    assert.equal(git(cwd, 'status', '--porcelain'), status);
    assert.deepEqual([first.summary, first.unapplied], ['2 files changed in its copy.', true]);

    await rescues.apply(first.id);
    assert.deepEqual([readText(cwd, 'a.txt'), readText(cwd, 'new.txt')], [lines('one', 'uncommitted'), undefined]);
    assert.equal(fs.existsSync(copyOf(first)), false);
    for (const answer of [null, 'skip']) assert.equal((await rescues.apply(second.id, answer)).unapplied, true);
    assert.equal((await rescues.apply(second.id)).unapplied, false);
    assert.match(readText(cwd, 'a.txt'), /^<{7}.*\none\n={7}\nuno\n>{7}/);
  });

  it('copies the listed ignored paths, with no link back, and keeps the set-up out of the result', async () => {
    const elsewhere = tempFolder({ 'index.js': 'shared\n' });
    writeFiles(cwd, { 'node_modules/dep/index.js': 'dep\n', '.env': 'KEY=1\n', 'pkg/keep': '' });
    fs.symlinkSync(path.join(cwd, 'b.txt'), path.join(cwd, 'node_modules/absolute'));
    fs.symlinkSync('dep', path.join(cwd, 'node_modules/relative'));
    fs.symlinkSync(elsewhere, path.join(cwd, 'pkg/linked.log'));
    openWindow({
      copyIgnored: ['**/node_modules/', 'pkg/linked.log', 'absent'],
      setupCommand: 'echo made > generated.txt',
    });
    const through = ['node_modules/absolute', 'node_modules/relative/index.js', 'pkg/linked.log/index.js'];
    agent.script(through.map((file) => ({ write: file, content: 'agent\n' })));
    const job = await rescue({
      check: 'test -f generated.txt && test ! -e .env && grep agent node_modules/dep/index.js',
    });
    assert.equal(job.state, 'completed', job.result);
    assert.deepEqual(
      through.map((file) => readText(cwd, file)),
      ['b\n', 'dep\n', 'shared\n'],
    );
    assert.deepEqual(await changedBy(job), ['b.txt']);
  });

  it('starts no agent when the set-up fails, and resumes with all of the first prompt', async () => {
    openWindow({ setupCommand: 'echo no network; exit 3' });
    const attachments = [
      {
        id: 'x',
        label: 'Clue',
        icon: 'note',
        content: { type: 'resource', uri: `${pathToFileURL(cwd).href}/a.txt#L1`, text: 'The clue' },
      },
    ];
    const failed = await rescue({ attachments });
    assert.deepEqual(
      [failed.summary, failed.failure.detail],
      ['The set-up command failed (exit code 3).', 'no network\n'],
    );
    assert.deepEqual([agent.launches(), fs.existsSync(copyOf(failed))], [[], false]);

    rescues.settings.setupCommand = '';
    const job = await rescues.run({ cwd, resume: failed.id });
    assert.match(JSON.stringify(agent.received('session/prompt')), /It is broken.*\\na.txt#L1:.*The clue/);
    assert.deepEqual([job.summary, job.unapplied, fs.existsSync(copyOf(job))], ['No file was changed.', false, false]);
  });

  it('runs no set-up in an untrusted workspace, and copies nothing from outside the folder', async () => {
    const marks = tempFolder();
    openWindow({ setupCommand: `touch ${marks}/ran` }, false);
    assert.match((await rescue()).summary, /trust/i);
    assert.deepEqual(fs.readdirSync(marks), []);
    openWindow({ copyIgnored: ['node_modules/../../other'] });
    assert.match((await rescue()).summary, /rescue.setup.*not inside the folder/);
  });

  it('keeps its work through a reload, and goes on in the same copy and session', async () => {
    agent.script([{ write: 'b.txt', content: 'half\n' }, { say: 'So far' }, { hang: true }]);
    const { id, ended } = await rescues.start({ cwd, problem: 'It is broken', background: true });
    await until('some output', () => rescues.jobs.sessionOf(id)?.thread.entries.some(({ text }) => text === 'So far'));
    await rescues.dispose();
    await ended;

    openWindow({ storage: rescues.storage });
    const interrupted = await rescues.jobs.get(id);
    assert.deepEqual([interrupted.state, await changedBy(interrupted)], ['interrupted', ['b.txt']]);
    agent.script([{ write: 'c.txt', content: 'rest\n' }]);
    assert.deepEqual(await changedBy(await rescues.run({ cwd, resume: true })), ['b.txt', 'c.txt']);
    assert.equal(agent.received('session/new').length, 1);

    const discarded = await discardRescue(rescues, id);
    assert.deepEqual([fs.existsSync(copyOf(discarded)), readText(cwd, 'b.txt')], [false, 'b\n']);
    await rescues.apply(id);
    assert.equal(readText(cwd, 'b.txt'), 'half\n');
  });

  it('asks before it makes a file that only rules above the folder ignore', async () => {
    writeFiles(cwd, { 'app/main.js': 'old\n' });
    cwd = path.join(cwd, 'app');
    agent.script([{ permission: { title: 'New keys', kind: 'edit', locations: [{ path: '$cwd/.env' }] } }]);
    const running = rescue();
    const pending = await rescues.pending();
    assert.equal(pending.request.title, 'New keys');
    pending.reply({ optionId: 'reject' });
    await running;
  });

  it('leaves out what rules above the folder ignore, and keeps a copy whose ignored file was edited', async () => {
    writeFiles(cwd, { 'app/main.js': 'old\n', 'app/.env': 'KEY=1\n' });
    cwd = path.join(cwd, 'app');
    openWindow({ copyIgnored: ['.env'] });
    agent.script([
      { write: 'main.js', content: 'new\n' },
      { write: 'node_modules/x/index.js', content: '' },
      {
        permission: { kind: 'edit', locations: [{ path: '$cwd/.env' }] },
        allowed: [{ write: '.env', content: 'KEY=2\n' }],
      },
    ]);
    const running = rescue();
    (await rescues.pending()).reply({ optionId: 'allow' });
    const job = await running;
    assert.equal(job.summary, '1 file changed in its copy. 1 ignored or very large file cannot be applied.');
    assert.equal((await rescues.apply(job.id)).unapplied, true);
    assert.deepEqual(fs.readdirSync(cwd).sort(), ['.env', 'main.js']);
    assert.deepEqual([readText(cwd, 'main.js'), readText(copyOf(job), '.env')], ['new\n', 'KEY=2\n']);
  });
});
