// A new user: no agent on the PATH, no default agent and no Vertex project. Only the model's address is set.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { builtInPackages } from '../../src/agents/dialects/index.ts';
import { tarGz } from '../support/archives.js';
import { readText, root, tempFolder } from '../support/folders.js';
import { agentSaying } from '../support/installing.js';
import { agentRegistry, pathWithoutAgents, programFor } from '../support/registry.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

const KEY = 'made-up-imported-key';
const GCLOUD = `#!/usr/bin/env node
if (process.argv[2] === 'config') console.log('{"core":{"project":"made-up-project"}}');`;
const ZED = JSON.stringify({
  agent_servers: { 'claude-acp': { type: 'registry', env: { ANTHROPIC_API_KEY: KEY } }, gemini: { type: 'registry' } },
});

describe('first run', () => {
  let server;
  const editor = useEditor(async () => {
    server = await agentRegistry();
    // The package that npm installs runs the real adapter, so that the test downloads nothing.
    const { package: name, version, bin } = builtInPackages.find(({ agents }) => agents.includes('claude'));
    const adapter = programFor(path.join(root, 'node_modules', name, 'dist/index.js'));
    server.publish(name, version, { 'index.js': adapter }, { bin: { [bin]: 'index.js' } });
    return {
      files: { 'a.txt': 'one\n', '.vscode/settings.json': '{ "acp.agents": { "Planted": { "command": "planted" } } }' },
      git: true,
      homeFiles: {
        '.npmrc': `registry=${server.origin}\n`,
        '.config/zed/settings.json': ZED,
        '.jetbrains/acp.json': '{\n"agent_servers" {}\n}',
        'skills/brief/SKILL.md': '---\nname: brief\ndescription: Keeps answers short\n---\nUse ten words at most.',
      },
      settings: {
        'acp.agents': { Mine: { command: 'mine', args: ['--acp'] } },
        'parley.defaultAgent': undefined,
        'parley.vertex.project': undefined,
        'parley.registry.url': `${server.origin}/down`,
        'parley.agents': { claude: { env: { ANTHROPIC_API_KEY: null } } },
      },
    };
  });

  before(async () => {
    const bin = tempFolder({ gcloud: GCLOUD });
    fs.chmodSync(path.join(bin, 'gcloud'), 0o755);
    await editor.evaluate(
      (_, PATH) => void (process.env.PATH = PATH),
      [bin, pathWithoutAgents('npm')].join(path.delimiter),
    );
  });
  afterEach(() => editor.execute('notifications.clearAll'));
  after(() => server.close());

  const remedy = (chat, name) => chat.frame.locator(`[data-remedy=${name}]`).last().click();
  const setting = (key) =>
    editor.evaluate((vscode, name) => vscode.workspace.getConfiguration('parley').get(name), key);
  const start = (command) => editor.evaluate((vscode, id) => void vscode.commands.executeCommand(id), command);
  const step = (text) => editor.quickInput.getByText(text).waitFor();

  /** Looks in the notification centre, because the editor shows no toast for a quick run of notifications. */
  async function notified(text, button) {
    await editor.execute('notifications.showList');
    await (button ? editor.answer(text, button) : editor.notification(text).waitFor());
    await editor.execute('notifications.hideList');
  }

  /** Waits until the palette has `wanted`, and no other, of one command that needs no chat and three that do. */
  async function offers(wanted) {
    const names = ['New Chat', 'Close Chat', 'Find in Chat', 'Delete Chat'];
    await until(`only ${wanted} in the palette`, async () => {
      await editor.page.keyboard.press('F1');
      await editor.quickInput.locator('input[type=text]').fill('>Parley: Chat', { timeout: 3000 });
      const rows = (await editor.picks()).join();
      await editor.page.keyboard.press('Escape');
      return names.filter((name) => rows.includes(`Parley: ${name}`)).join(', ') === wanted;
    });
  }

  it('offers no command for a chat before there is one', () => offers('New Chat'));

  it('installs Claude from the empty chat with one click and no registry', async () => {
    await editor.command('Parley: Open Chat');
    const chat = await editor.chat();
    await chat.waitFor('Claude is not installed.');
    await remedy(chat, 'install');
    await chat.waitFor('Work with Claude');
    assert.ok(!server.requests.includes('/down'));
  });

  it('leads from the first prompt through sign-in with a key to an answer', async () => {
    const chat = await editor.chat();
    editor.model.script('claude').add({ say: 'A first answer.' });
    await chat.send('Hello there');
    await remedy(chat, 'signIn');
    await editor.pick('API key');
    await step('API key for Claude');
    await editor.input('made-up-typed-key');
    await notified('billed to your key');
    await chat.waitFor('Work with Claude (API key)');
    await until('the prompt to be carried over', async () => (await chat.box.inputValue()) === 'Hello there');
    await chat.box.press('Enter');
    await chat.waitFor('A first answer.');
    assert.equal(editor.model.script('claude').requests.at(-1).headers['x-api-key'], 'made-up-typed-key');
  });

  it('then offers a chat’s commands, and finds in one that is out of sight', async () => {
    await offers('New Chat, Close Chat, Find in Chat, Delete Chat');
    await editor.execute('workbench.view.explorer');
    await editor.command('Parley: Find in Chat');
    await (await editor.chat()).frame.locator('.find input:focus').press('Escape');
  });

  it('leads through the Vertex AI set-up to an answer', async () => {
    await start('parley.selectAgent');
    const missing = (await editor.picks()).filter((row) => row.includes('Not installed'));
    assert.deepEqual(
      missing.map((row) => /^[A-Z][a-z]+/.exec(row)[0]),
      ['Codex', 'Gemini'],
    );
    await editor.pick('Claude (Vertex AI)');
    const chat = await editor.chat();
    await remedy(chat, 'setUpVertex');
    await step('made-up-project');
    await editor.input('My Project');
    await step('A project id is');
    await editor.quickInput.locator('input[type=text]').fill('');
    for (const choice of ['made-up-project', 'global', 'sonnet']) await editor.pick(choice);
    await notified('will bill made-up-project');
    await chat.waitFor('Work with Claude (Vertex AI)');
    editor.model.script('claude-vertex').add({ say: 'An answer from Vertex.' });
    await chat.send('Hello');
    await chat.waitFor('An answer from Vertex.');
    assert.match(
      editor.model.script('claude-vertex').requests.at(-1).url,
      /projects\/made-up-project\/locations\/global/,
    );
  });

  it('saves no entry that gives no skill', async () => {
    await editor.command('Parley: Add Skills');
    await step('A folder, or a git URL');
    await editor.input('~/nowhere');
    await notified('There is no such folder');
    assert.deepEqual(await setting('skills'), []);
  });

  it('adds a skill and attaches it to the chat as a chip', async () => {
    await editor.command('Parley: Attach Skill');
    await editor.pick('Add Skills');
    await step('A folder, or a git URL');
    await editor.input('~/skills');
    await step('Keeps answers short');
    await editor.pick('brief');
    const chat = await editor.chat();
    await chat.frame.locator('.composer .chip', { hasText: 'brief' }).waitFor();
    editor.model.script('claude-vertex').add({ say: 'Short.' });
    await chat.send('Again');
    await chat.waitFor('Short.');
    assert.match(editor.model.script('claude-vertex').requests.at(-1).text, /Use ten words at most/);
  });

  it('gives a skill to a review', async () => {
    await editor.set({ 'parley.review.agent': 'fake' });
    fs.writeFileSync(path.join(editor.folder, 'a.txt'), 'two\n');
    editor.agent.script([{ say: '```json\n{"verdict":"approve","summary":"Fine.","findings":[]}\n```' }]);
    await start('parley.reviewWithSkill');
    await editor.pick('brief');
    assert.match(await until('the review’s prompt', () => editor.agent.prompts()[0]), /Use ten words at most/);
  });

  describe('Install Agent', () => {
    const list = (version, body) => server.listBinary('tool', version, body, {}, { name: 'Tool' });
    beforeEach(() => editor.set({ 'parley.registry.url': server.url }));
    async function choose(...rows) {
      await start('parley.installAgent');
      for (const row of rows) await editor.pick(row);
    }

    it('lists the built-in agents when the registry is down', async () => {
      await editor.set({ 'parley.registry.url': `${server.origin}/down` });
      await choose();
      await step('The registry cannot be read');
      assert.match((await editor.picks()).join(), /Claude[^]*Codex[^]*Gemini/);
      await editor.page.keyboard.press('Escape');
    });

    it('shows progress, and stops on Cancel', async () => {
      list('0.9.0', (response) => response.writeHead(200, { 'content-length': 5e6 }).write('#!'));
      await choose('The tool agent');
      await notified('Installing Tool 0.9.0: Downloading 1 of 5 MB', 'Cancel');
      await until('no files', () => fs.readdirSync(path.join(editor.storage, 'agents/tool')).length === 0);
    });

    it('installs, updates, rolls back and uninstalls', async () => {
      const chat = await editor.chat();
      const folder = tempFolder();
      const saying = (reply) => tarGz({ agent: agentSaying(reply, { folder }) });
      list('1.0.0', saying('The first version'));
      await choose('1.0.0');
      await notified('Tool 1.0.0 is installed', 'Start a Chat');
      await chat.waitFor('Work with Tool');
      await chat.send('Version?');
      await chat.waitFor('The first version');

      list('2.0.0', '<html>');
      await choose('2.0.0 is available', 'Update to 2.0.0');
      await notified('Version 1.0.0 stays in use');
      list('2.1.0', saying('The second version'));
      await choose('2.1.0 is available', 'Update to 2.1.0');
      await notified('Tool 2.1.0 is installed');
      await chat.send('And now?');
      await chat.waitFor('The second version');

      await choose('The tool agent', 'Roll Back to 1.0.0');
      await notified('Tool is back at 1.0.0');
      await choose('The tool agent', 'Uninstall');
      await editor.dialog('Uninstall');
      await notified('Tool is uninstalled');
      assert.deepEqual(fs.readdirSync(path.join(editor.storage, 'agents/tool')), []);
    });
  });

  it('imports an agent with its key in secret storage, and names a broken file', async () => {
    const before = await setting('agents');
    await editor.command('Parley: Import Agents');
    assert.match((await editor.picks()).join(), /Claude \(API key\)[^]*Keys go to secret storage/);
    await editor.page.keyboard.press('Enter');
    await notified('Imported Claude (API key) and Mine.');
    await notified('acp.json, line 2');
    const { 'claude-api-key': added, mine, ...others } = await setting('agents');
    assert.deepEqual([others, mine], [before, { name: 'Mine', command: 'mine', args: ['--acp'] }]);
    assert.deepEqual(added.env, { ANTHROPIC_API_KEY: '${secret:claude-api-key.ANTHROPIC_API_KEY}' });
    assert.equal(readText(editor.home, '.config/zed/settings.json'), ZED);
    assert.ok(!editor.log().includes(KEY));

    await editor.command('Parley: Import Agents');
    await notified('Same as the profile "claude-api-key"');
  });
});
