import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Checkpoints } from '../../src/jobs/checkpoints/checkpoints.ts';
import { automatic } from '../../src/model/requests.ts';
import { git, gitRepository, readText, tempFolder, writeFiles } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { fakeDesk } from '../unit/checkpoints/desk.js';
import { stateOf } from '../unit/snapshots/folder-state.js';

const CODE = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n';
const COMMAND = 'rm old.txt && mkdir out && cp made.txt out/copy.txt && cp made.txt log.txt';
// In its asking mode, Codex runs a command that writes only after it has asked the user.
const WITH_APPROVAL = {
  tool: 'exec_command',
  input: { cmd: COMMAND, sandbox_permissions: 'require_escalated', justification: 'Tidy up' },
};
const filesIn = (dir) => Object.entries(stateOf(dir)).filter(([path]) => !path.startsWith('.git/'));

describe('undoing a real agent’s turn', () => {
  let model, sessions, checkpoints;
  before(async () => {
    model = await scriptedModel();
    sessions = testSessions(offlineLauncher(model));
    checkpoints = new Checkpoints(tempFolder(), sessions);
    sessions.hooks.push(checkpoints);
  });
  after(async () => {
    await sessions.dispose();
    await model.close();
  });

  for (const agent of ['claude-vertex', 'codex', 'gemini']) {
    it(`${agent} edits, creates and deletes, by shell too, and each hunk can be undone`, async () => {
      const dir = gitRepository({ 'code.txt': CODE, 'old.txt': 'old\n', 'log.txt': 'start\n' });
      writeFiles(dir, { 'log.txt': 'start\nuncommitted\n' });
      const [original, status] = [filesIn(dir), git(dir, 'status', '--porcelain')];
      const code = join(dir, 'code.txt');
      model
        .script(agent)
        .add(
          { read: code },
          { edit: code, from: 'one', to: 'ONE' },
          { edit: code, from: 'nine', to: 'NINE' },
          { write: join(dir, 'made.txt'), content: 'made\n' },
          agent === 'codex' ? WITH_APPROVAL : { shell: COMMAND },
        );
      const permissions = (request) => automatic(request, 'allow', 'The test');
      const session = sessions.open({ purpose: 'chat', agent, cwd: dir, permissions });
      const { stop, failure } = await session.prompt('Change things');
      assert.equal(stop, 'end_turn', failure?.title);

      const { changeSetId: id, files } = session.thread.entries.find(({ kind }) => kind === 'changes');
      assert.deepEqual(
        files.map(({ change, path, added, removed }) => `${change} ${path} +${added} -${removed}`),
        [
          'modified code.txt +2 -2',
          'modified log.txt +1 -2',
          'added made.txt +1 -0',
          'deleted old.txt +0 -1',
          'added out/copy.txt +1 -0',
        ],
      );
      const changed = filesIn(dir);
      await checkpoints.decisions.undo([{ id, path: 'code.txt', hunk: 1 }], fakeDesk());
      assert.equal(readText(code), CODE.replace('one', 'ONE'));
      for (const { path } of files) await checkpoints.decisions.undo([{ id, path, hunk: 0 }], fakeDesk());
      assert.deepEqual([filesIn(dir), git(dir, 'status', '--porcelain')], [original, status]);
      await checkpoints.decisions.redo({ selections: [{ id }] }, fakeDesk());
      assert.deepEqual(filesIn(dir), changed);
      await session.close();
    });
  }
});
