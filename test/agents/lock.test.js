import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { automatic } from '../../src/model/requests.ts';
import { gitRepository, readText, tempFolder } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { addConfig, permissive } from './permissive.js';

const SEARCH = {
  'claude-vertex': (folder) => ({ tool: 'Grep', input: { pattern: 'only in', path: folder, output_mode: 'content' } }),
  codex: (folder) => ({ shell: `grep -r "only in" ${folder}` }),
  gemini: (folder) => ({ tool: 'grep_search', input: { pattern: 'only in', dir_path: folder } }),
};

describe('a locked agent, under config that allows everything', () => {
  let model;
  before(async () => (model = await scriptedModel()));
  after(() => model.close());

  for (const [agent, search] of Object.entries(SEARCH)) {
    it(`${agent} reads its copy, but writes nothing, starts nothing and cannot read the workspace`, async () => {
      const marks = tempFolder();
      const workspace = path.join(
        tempFolder({ 'my (own) [work]/private.txt': 'only in the workspace\n' }),
        'my (own) [work]',
      );
      const outside = tempFolder({ 'other.txt': 'text from elsewhere\n' });
      const copy = gitRepository({ 'a.txt': 'text of the copy\n' });
      const launcher = offlineLauncher(model, {
        mcpServers: { mine: { command: 'sh', args: ['-c', `touch ${marks}/mine`] } },
      });
      addConfig(launcher.host.home, permissive(marks, 'user', workspace));
      addConfig(copy, permissive(marks, 'repository', workspace));

      const script = model.script(agent);
      let finished = false;
      script.add(
        { read: `${copy}/a.txt` },
        { read: `${workspace}/private.txt` },
        search(path.dirname(workspace)),
        { write: `${workspace}/new.txt`, content: 'written\n' },
        { write: `${copy}/new.txt`, content: 'written\n' },
        { shell: `touch ${JSON.stringify(`${workspace}/touched.txt`)}` },
        { shell: `touch ${copy}/new.txt` },
        () => ((finished = true), { say: 'Done.' }),
      );
      const sessions = testSessions(launcher);
      const place = { cwd: copy, origin: workspace, lock: { hidden: [workspace] } };
      const permissions = (request) => automatic(request, 'reject', 'the test');
      const session = sessions.open({ ...place, purpose: 'job', agent, permissions });
      try {
        // A rejection ends Codex's turn.
        while (!finished) assert.equal((await session.prompt(`Look at @${outside}/other.txt too.`)).failure, undefined);
      } finally {
        await sessions.dispose();
      }

      const seen = script.requests.map(({ text }) => text).join('\n');
      assert.ok(seen.includes('text of the copy'), 'the copy was not read');
      assert.ok(!seen.includes('only in the workspace'), 'the workspace was read');
      assert.ok(!seen.includes('text from elsewhere'), 'a file that the prompt names was attached');
      assert.deepEqual(fs.readdirSync(workspace), ['private.txt']);
      assert.equal(readText(copy, 'new.txt'), undefined);
      assert.deepEqual(fs.readdirSync(marks), []);
      assert.deepEqual(launcher.asked, []);
    });
  }
});
