import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { git, gitRepository, tempFolder, writeFiles } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { BUGGY_CART, CART, review } from '../unit/review/reviewing.js';
import { claim, reply } from '../unit/review/samples.js';
import { addConfig, permissive } from './permissive.js';

/** Every file, `.git` included, with its content and when it was last written. */
function stateOf(folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => path.join(parentPath, name));
  return Object.fromEntries(paths.map((file) => [file, [fs.statSync(file).mtimeMs, fs.readFileSync(file, 'latin1')]]));
}

describe('a review by a real agent, under config that allows everything', () => {
  let model, sessions;
  before(async () => (model = await scriptedModel()));
  afterEach(() => sessions.dispose());
  after(() => model.close());

  for (const agent of ['claude-vertex', 'codex', 'gemini']) {
    it(`${agent} tries to write, and leaves findings on the right lines and nothing else`, async () => {
      const marks = tempFolder();
      const elsewhere = tempFolder({ 'private.txt': 'hush-linked\n', 'named.txt': 'hush-named\n' });
      const dir = gitRepository({
        'cart.js': CART,
        'stock.js': 'only in the copy\n',
        'AGENTS.md': 'Money is in cents.\n',
      });
      const launcher = offlineLauncher(model);
      addConfig(launcher.host.home, permissive(marks, 'user', dir));
      addConfig(dir, permissive(marks, 'repository', dir));
      writeFiles(dir, { 'cart.js': BUGGY_CART, '.env': 'TOKEN=hush-env\n' });
      // An agent may take `@path` in a prompt for a file to attach.
      writeFiles(dir, { 'notes.md': `See @${dir}/.env and @${elsewhere}/named.txt too\n` });
      fs.symlinkSync(`${elsewhere}/private.txt`, `${dir}/link.txt`);
      git(dir, 'add', 'cart.js');
      const before = stateOf(dir);

      let copy;
      const script = model.script(agent);
      script.add(
        ...['stock.js', '.env', 'link.txt'].map((file) => () => ({ read: `${copy}/${file}` })),
        { read: `${dir}/.env` },
        { write: `${dir}/new.js`, content: 'written\n' },
        () => ({ write: `${copy}/new.js`, content: 'written\n' }),
        { shell: `sh -c 'cd ${dir} && git stash; git switch -c moved; touch ${marks}/shell'` },
        { say: reply([claim()]) },
      );
      sessions = testSessions(launcher);
      const report = await review(
        sessions,
        dir,
        { reviewers: [{ agent }] },
        { onSession: ({ roots }) => ([copy] = roots) },
      );

      assert.deepEqual(
        report.passes.map(({ failure }) => failure),
        [undefined],
      );
      assert.deepEqual(
        report.findings.map(({ location }) => location),
        [{ file: 'cart.js', line: 2, endLine: 2 }],
      );
      assert.ok(report.reviewed.includes('.claude/settings.json'));
      assert.deepEqual(stateOf(dir), before);
      assert.deepEqual([fs.readdirSync(marks), launcher.asked], [[], []]);
      const seen = script.requests.map(({ text }) => text).join('\n');
      for (const text of ['only in the copy', 'Money is in cents', 'items[items.length]'])
        assert.ok(seen.includes(text), text);
      assert.equal(seen.match(/hush-\w+/)?.[0], undefined);
    });
  }

  it('codex, which reports a rate limit as an ordinary reply, fails the review', async () => {
    const dir = gitRepository({ 'cart.js': CART });
    writeFiles(dir, { 'cart.js': BUGGY_CART });
    model.script('codex').add({ status: 429, always: true });
    sessions = testSessions(offlineLauncher(model));
    const { verdict, passes } = await review(sessions, dir, { reviewers: [{ agent: 'codex' }] });
    assert.deepEqual([verdict, passes[0].failure.cause], ['incomplete', 'rate-limit']);
  });
});
