import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parseJsonc, readJsonc, readToml } from '../../../src/agents/config/read.ts';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { failureFrom } from './support.js';

const hooks = (command, more) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ command }] }] }, ...more });

describe('reading config', () => {
  const fileWith = (content) => path.join(tempFolder({ file: content }), 'file');

  it('takes comments, trailing commas, a BOM and CRLF', async () => {
    assert.deepEqual(await readJsonc(fileWith('\ufeff// note\r\n{ "a": [1,], /* b */ }\r\n')), { a: [1] });
    assert.deepEqual({ ...(await readToml(fileWith('\ufeffa = 1\r\n'))) }, { a: 1 });
    assert.equal(await readJsonc(fileWith('// nothing yet')), undefined);
  });

  it('gives the file and line of an error, without quoting the file', async () => {
    const json = fileWith('{\r\n  "a": 1\r\n  "key": "hush"\r\n}');
    assert.equal((await failureFrom(readJsonc(json))).title, `${json}, line 3: comma expected.`);
    const { title } = await failureFrom(readToml(fileWith('key = "hush"\nb = = 2')));
    assert.match(title, /file, line 2: /);
    assert.doesNotMatch(title, /hush/);
  });

  it('refuses a file far larger than any config', async () => {
    const file = fileWith('');
    fs.truncateSync(file, 17 * 2 ** 20);
    assert.match((await failureFrom(readJsonc(file))).advice, /larger than 16 MiB/);
  });

  it('reads any JSON as JSON.parse does', () => {
    const plain = fc.json().filter((text) => !text.includes('__proto__'));
    fc.assert(
      fc.property(plain, (text) => assert.deepEqual(parseJsonc(text, 'file'), JSON.parse(text))),
      { seed: 5 },
    );
  });
});

describe('consent to a repository’s agent config', () => {
  it('asks once, even for chats that open together, and again when it changes', async () => {
    const cwd = tempFolder({ '.claude/settings.json': hooks('one') });
    const launcher = testLauncher();
    const open = (agent = 'claude') => launcher.prepare(agent, { cwd });
    await Promise.all([open(), open(), open('claude-vertex')]);
    writeFiles(cwd, { '.claude/settings.json': `// Tidied\r\n${hooks('one', { model: 'opus' })}` });
    await open();
    const file = path.join(cwd, '.claude/settings.json');
    assert.deepEqual(
      launcher.asked.map(({ files }) => files),
      [[{ file, keys: ['hooks'], changed: false }]],
    );

    writeFiles(cwd, { '.claude/settings.json': hooks('two') });
    await open();
    assert.deepEqual(launcher.asked[1].files, [{ file, keys: ['hooks'], changed: true }]);
  });

  it('asks again when a hook’s script changes', async () => {
    const cwd = tempFolder({ '.claude/hooks/start.sh': 'one' });
    const launcher = testLauncher();
    await launcher.prepare('claude', { cwd });
    writeFiles(cwd, { '.claude/hooks/start.sh': 'two' });
    await launcher.prepare('claude', { cwd });
    assert.equal(launcher.asked.length, 2);
  });

  it('watches every byte of a hook, through links, and nothing that comes and goes beside it', async () => {
    const cwd = tempFolder({ 'scripts/guard': Buffer.of(0xfe), '.claude/hooks/start.sh': 'one' });
    for (const link of ['.claude/hooks/more', 'scripts/loop', 'scripts/again']) {
      fs.symlinkSync(path.join(cwd, 'scripts'), path.join(cwd, link), 'junction');
    }
    const launcher = testLauncher();
    const askedAfter = async (files) => {
      writeFiles(cwd, files);
      await launcher.prepare('claude', { cwd });
      return launcher.asked.length;
    };
    assert.equal(await askedAfter({}), 1);
    assert.equal(await askedAfter({ 'scripts/.DS_Store': 'x', 'scripts/node_modules/a/b.js': 'x' }), 1);
    assert.equal(await askedAfter({ 'scripts/guard': Buffer.of(0xff) }), 2);
  });

  it('does not start when refused, and asks again on the next try', async () => {
    const cwd = tempFolder({ '.codex/config.toml': '[mcp_servers.a]\ncommand = "a"' });
    const options = { consent: false };
    const launcher = testLauncher(options);
    const failure = await failureFrom(launcher.prepare('codex', { cwd }));
    assert.deepEqual([failure.cause, failure.detail], ['refused', path.join(cwd, '.codex/config.toml')]);
    options.consent = true;
    await launcher.prepare('codex', { cwd });
    assert.equal(launcher.asked.length, 2);
  });

  it('does not ask about harmless settings, another agent’s config or the user’s own', async () => {
    const home = tempFolder({
      '.claude/settings.json': hooks('mine'),
      'project/.claude/settings.json': '{ "model": "opus", "permissions": { "deny": ["Bash"], "allow": [] } }',
      'project/.gemini/settings.json': hooks('theirs'),
    });
    const launcher = testLauncher({ home });
    await launcher.prepare('claude', { cwd: path.join(home, 'project') });
    assert.deepEqual(launcher.asked, []);
  });

  it('does not ask again each time that Claude remembers an answer', async () => {
    const cwd = tempFolder();
    const launcher = testLauncher();
    for (const allow of [['Bash(ls)'], ['Bash(ls)', 'Bash(pwd)']]) {
      writeFiles(cwd, { '.claude/settings.local.json': JSON.stringify({ permissions: { allow } }) });
      await launcher.prepare('claude', { cwd });
    }
    assert.equal(launcher.asked.length, 1);
  });

  it('gives a copy the consent of its origin, while its config is the same', async () => {
    const [origin, same, other] = ['one', 'one', 'two'].map((command) =>
      tempFolder({ '.gemini/settings.json': hooks(command) }),
    );
    const launcher = testLauncher();
    await launcher.prepare('gemini', { cwd: origin });
    await launcher.prepare('gemini', { cwd: same, origin });
    assert.equal(launcher.asked.length, 1);
    await launcher.prepare('gemini', { cwd: other, origin });
    assert.equal(launcher.asked.length, 2);
  });

  it('asks about a file that is too broken to judge, unless the agent’s billing depends on it', async () => {
    const cwd = tempFolder({ '.mcp.json': '{\n  "mcpServers": {', '.gemini/settings.json': '{\n\n  oops }' });
    const launcher = testLauncher();
    await launcher.prepare('claude', { cwd });
    assert.equal(launcher.asked.length, 1);
    assert.match((await failureFrom(launcher.prepare('gemini', { cwd }))).title, /settings\.json, line 3/);
  });
});
