import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { skillsHook } from '../../../src/agents/skills/hook.ts';
import { loadSkills, updateSkills } from '../../../src/agents/skills/library.ts';
import { attachmentOf, parseSkill } from '../../../src/agents/skills/skill.ts';
import { fakeAgent } from '../../support/fake.js';
import { commitFiles, git, gitEnv, gitRepository, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';

const skill = (name, body = 'Be brief.') => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;
const workOf = (options) => ({ host: testLauncher(options).host, signal: new AbortController().signal });
const bodies = ({ skills }) => Object.fromEntries(skills.map(({ name, instructions }) => [name, instructions]));

describe('skills', () => {
  it('reads front matter as people write it', () => {
    const headers = [
      'description: Use when: tests fail',
      'description: "Use when: tests fail"',
      'description: >-\n  Use when:\n  tests fail',
    ];
    for (const header of headers) {
      const text = `\ufeff---\n${header}\nname: 'fix'\nmetadata:\n  name: other\n---\n\nOne\n---\nTwo\n`.replaceAll(
        '\n',
        '\r\n',
      );
      assert.partialDeepStrictEqual(parseSkill(text, '/a/SKILL.md'), {
        name: 'fix',
        description: 'Use when: tests fail',
        instructions: 'One\n---\nTwo',
      });
    }
    assert.partialDeepStrictEqual(parseSkill('Only text', '/a/SKILL.md'), { name: 'a', instructions: 'Only text' });
  });

  it('loses nothing of the instructions', () => {
    const line = fc.oneof(fc.string(), fc.constantFrom('---', 'name: other'));
    fc.assert(
      fc.property(fc.array(line), (lines) => {
        const body = lines.join('\n');
        assert.partialDeepStrictEqual(parseSkill(skill('a', body), 'SKILL.md'), {
          name: 'a',
          instructions: body.trim(),
        });
      }),
      { seed: 5 },
    );
  });

  it('finds skills in folders and through links, and names a wrong entry', async () => {
    const home = tempFolder({
      'mine/deep/a/SKILL.md': skill('a', 'First'),
      'mine/deep/a/part/SKILL.md': skill('part'),
      'mine/big/SKILL.md': 'x'.repeat(3e5),
    });
    const project = tempFolder({ 's/a/SKILL.md': skill('a', 'Second'), 's/b/skill.md': 'B', 'none/x': '' });
    fs.symlinkSync(tempFolder({ 'SKILL.md': skill('linked', 'L') }), path.join(home, 'mine/linked'));
    fs.symlinkSync(path.join(home, 'mine'), path.join(home, 'mine/loop'));
    const setting = ['relative', '~/mine', '~/gone', 7, '${workspaceFolder}/s', '${workspaceFolder}/none'];
    const library = await loadSkills(setting, workOf({ home, folders: [project] }));
    assert.deepEqual(bodies(library), { a: 'First', b: 'B', linked: 'L' });
    const expected = [
      /"relative": Give a git URL/,
      /gone": There is no such folder/,
      /7: It must be/,
      /none": It holds no/,
      /larger than 256 KiB/,
    ];
    assert.equal(library.problems.length, expected.length);
    for (const [n, pattern] of expected.entries()) assert.match(library.problems[n], pattern);
  });

  it('clones a git URL once, updates on request, and keeps the clone when that fails', async () => {
    const repository = gitRepository({ 'skills/a/SKILL.md': skill('a', 'One') });
    git(repository, 'tag', 'v1');
    const url = pathToFileURL(repository).href;
    const work = workOf();
    const loaded = await Promise.all([1, 2].map(() => loadSkills([url], work)));
    assert.deepEqual(loaded.map(bodies), [{ a: 'One' }, { a: 'One' }]);
    commitFiles(repository, { 'skills/a/SKILL.md': skill('a', 'Two') });
    assert.deepEqual(bodies(await loadSkills([url], work)), { a: 'One' });
    assert.deepEqual(await updateSkills([url], work), { updated: 1, problems: [] });
    assert.deepEqual(bodies(await loadSkills([`${url}#v1`], work)), { a: 'One' });
    fs.rmSync(repository, { recursive: true });
    assert.match((await updateSkills([url], work)).problems[0], /does not appear to be a git repository/);
    assert.deepEqual(bodies(await loadSkills([url], work)), { a: 'Two' });
    assert.equal(fs.readdirSync(path.join(work.host.storage, 'skills/v1')).length, 2);
  });

  it('fetches a commit over HTTP, asks for no password, and clears up after a killed editor', async () => {
    const repository = gitRepository({ 'SKILL.md': 'One' });
    const commit = git(repository, 'rev-parse', 'HEAD');
    commitFiles(repository, { 'SKILL.md': 'Two' });
    const web = http.createServer((request, response) => {
      if (!request.url.startsWith('/tidy.git/')) return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      const greeting = request.method === 'GET';
      const args = ['upload-pack', '--stateless-rpc', ...(greeting ? ['--advertise-refs'] : []), repository];
      const pack = spawn('git', args, { env: { ...gitEnv, GIT_PROTOCOL: 'version=2' } });
      response.setHeader('content-type', `application/x-git-upload-pack-${greeting ? 'advertisement' : 'result'}`);
      request.pipe(pack.stdin.on('error', () => {}));
      return pack.stdout.pipe(response);
    });
    await once(web.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${web.address().port}`;
    const work = workOf({ env: { GIT_CONFIG_NOSYSTEM: '1' } });
    const abandoned = path.join(work.host.storage, 'skills/v1/digest.new-123456');
    writeFiles(abandoned, { 'fresh/SKILL.md': '' });
    fs.utimesSync(abandoned, 0, 0);

    const library = await loadSkills([`${origin}/tidy.git#${commit}`, `${origin}/private.git`], work).finally(() =>
      web.close(),
    );
    assert.deepEqual(bodies(library), { tidy: 'One' });
    assert.match(library.problems.join(), /private\.git.*terminal prompts disabled/);
    assert.equal(fs.readdirSync(path.dirname(abandoned)).length, 1);
  });

  it('sends no file from outside a skill', async () => {
    const outside = tempFolder({ 'private.md': 'Private words' });
    const repository = gitRepository();
    fs.symlinkSync(path.join(outside, 'private.md'), path.join(repository, 'SKILL.md'));
    commitFiles(repository, {});
    const local = tempFolder({ 'SKILL.md': skill('a', `See link.md and ../${path.basename(outside)}/private.md.`) });
    fs.symlinkSync(path.join(outside, 'private.md'), path.join(local, 'link.md'));
    const { skills } = await loadSkills([pathToFileURL(repository).href, local], workOf());
    assert.deepEqual(
      skills.map(({ name }) => name),
      [path.basename(repository), 'a'],
    );
    for (const one of skills) assert.doesNotMatch((await attachmentOf(one, true)).content.text, /Private words/);
  });

  describe('in a session', () => {
    const folder = tempFolder({
      'a/SKILL.md': skill('audit', 'Apply [the list](refs/list.md).'),
      'a/refs/list.md': 'Check the bounds.',
    });
    let agent, sessions;
    beforeEach(() => {
      agent = fakeAgent();
      const launcher = testLauncher({ agents: { fake: agent.profile } });
      sessions = testSessions(launcher);
      sessions.hooks.push(skillsHook(launcher.host, () => [folder]));
    });
    afterEach(() => sessions.dispose());
    const open = (setup) =>
      sessions.open({ purpose: 'job', agent: 'fake', cwd: tempFolder(), skills: ['audit'], ...setup });

    it('goes with the first prompt only', async () => {
      const session = open();
      for (const text of ['First', 'Second']) await session.prompt(text);
      const [first, second] = agent.prompts();
      assert.match(first, /^First[^]*skill "audit"[^]*Apply \[the list\]/);
      assert.ok(first.includes(path.join(folder, 'a')));
      assert.equal(second, 'Second');
    });

    it('brings the files that it names to an agent that is locked in a copy', async () => {
      await open({ lock: { hidden: [] } }).prompt('Review');
      assert.match(agent.prompts()[0], /refs\/list\.md:\n```\nCheck the bounds\./);
    });

    it('sends no prompt if a skill is unknown', async () => {
      const { failure } = await open({ skills: ['audi'] }).prompt('Review');
      assert.deepEqual(
        [failure.title, failure.advice, agent.prompts()],
        ['There is no skill "audi".', 'There are: audit.', []],
      );
    });
  });
});
