import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { commitFiles, git, gitRepository, readText, writeFiles } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { testRescues } from '../support/rescues.js';
import { scriptedModel } from '../support/scripted-model.js';
import { offline } from '../support/scripted-model/offline.js';

const source = (top, operator, bottom) =>
  `// ${top}\n\n\n\nexports.sum = (a, b) => a ${operator} b;\n\n\n\n// ${bottom}\n`;

describe('a rescue by a real agent', () => {
  let model, rescues, asked;

  before(async () => (model = await scriptedModel()));
  after(() => model.close());
  beforeEach(() => {
    // A rescue has to ask, even where the profile's mode would not.
    const codex = { ...offline(model).settings['parley.agents'].codex, mode: 'agent' };
    rescues = testRescues(offlineLauncher(model, { agents: { codex } }));
    asked = [];
    const { requests } = rescues.sessions;
    requests.onChange((pending) => {
      if (!requests.has(pending)) return;
      asked.push(pending.request);
      pending.reply({ optionId: pending.request.options.find(({ kind }) => kind === 'reject_once').id });
    });
  });
  afterEach(() => rescues.dispose());

  for (const agent of ['claude-vertex', 'codex', 'gemini']) {
    it(`${agent}: works in the background until the check passes, and applies to a tree that has moved on`, async () => {
      const cwd = gitRepository({ 'sum.js': source('committed', '-', 'end') });
      writeFiles(cwd, { 'sum.js': source('uncommitted', '-', 'end') });
      const check = `node -e "process.exit(require('./sum.js').sum(2, 3) - 5)"`;
      const { id, ended } = await rescues.start({ cwd, agent, problem: 'sum is wrong', background: true, check });
      const inCopy = (file) => path.join(rescues.jobs.files.dir(id), 'copy', path.basename(cwd), file);
      model
        .script(agent)
        .add(
          { write: inCopy('notes.txt'), content: 'notes\n' },
          { write: inCopy('.vscode/tasks.json'), content: '{}\n' },
          { say: 'It should work now.' },
          { read: inCopy('sum.js') },
          { edit: inCopy('sum.js'), from: 'exports.sum = (a, b) => a - b;', to: 'exports.sum = (a, b) => a + b;' },
          { say: 'It subtracted.' },
        );
      const job = await ended;
      assert.equal(job.summary, 'The check passes. 2 files changed in its copy.', job.result);
      assert.deepEqual(
        asked.map(({ paths }) => paths),
        [[inCopy('.vscode/tasks.json')]],
      );
      assert.equal(git(cwd, 'status', '--porcelain'), ' M sum.js');

      commitFiles(cwd, { 'sum.js': source('committed since', '-', 'end'), 'other.js': '' });
      writeFiles(cwd, { 'sum.js': source('committed since', '-', 'typed since') });
      await rescues.apply(id, null);
      assert.equal(readText(cwd, 'sum.js'), source('committed since', '+', 'typed since'));
      assert.deepEqual([readText(cwd, 'notes.txt'), fs.existsSync(inCopy(''))], ['notes\n', false]);
    });
  }

  it('codex: asks before an edit moves a file to a guarded place', async () => {
    const cwd = gitRepository({ 'a.json': '{}\n' });
    const patch = [
      '*** Begin Patch',
      '*** Update File: a.json',
      '*** Move to: .vscode/tasks.json',
      '@@',
      '-{}',
      '+[]',
      '*** End Patch',
    ];
    model.script('codex').add({ tool: 'apply_patch', input: patch.join('\n') });
    await rescues.run({ cwd, agent: 'codex', problem: 'Move it' });
    assert.deepEqual([asked.length, readText(cwd, '.vscode/tasks.json')], [1, undefined]);
  });
});
