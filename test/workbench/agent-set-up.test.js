import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CREDENTIALS, fakeGcloud } from '../support/fake-gcloud.js';
import { fakeIssuer } from '../support/fake-issuer.js';
import { fakeAgent } from '../support/fake.js';
import { readText, writeFiles } from '../support/folders.js';
import { until, untilGone } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

describe('setting agents up', () => {
  const authMethods = [
    { id: 'browser', name: 'Browser' },
    { id: 'shell', name: 'Shell', type: 'terminal', args: ['--login'], env: { WAY: 'shell' } },
  ];
  const guarded = fakeAgent({ requiresAuth: true, authMethods, on: { authenticate: [{ wait: 'browser' }] } });
  const onVertex = fakeAgent({ modes: { currentModeId: 'default', availableModes: [{ id: 'default', name: 'Ask' }] } });
  const gcloud = fakeGcloud();
  const editor = useEditor({
    settings: {
      'parley.vertex.project': '',
      'parley.agents': {
        guarded: { ...guarded.profile, name: 'Guarded' },
        cloud: { ...onVertex.profile, name: 'Cloud', extends: 'claude-vertex' },
      },
    },
  });
  const setting = (key) => editor.evaluate((vscode, name) => vscode.workspace.getConfiguration().get(name), key);

  async function chatWith(agent) {
    await editor.set({ 'parley.defaultAgent': agent });
    await editor.execute('parley.closeChat');
    await editor.execute('parley.newChat');
    return editor.chat();
  }

  before(() =>
    editor.evaluate((_, folder) => void (process.env.PATH = folder + process.env.PATH), gcloud.bin + path.delimiter),
  );
  afterEach(() => editor.execute('notifications.clearAll'));

  it('sets up Vertex AI from what gcloud knows, and logs in', async () => {
    await editor.command('Parley: Set Up Vertex AI');
    await until('the projects', async () => (await editor.picks()).length === 2);
    await editor.pick('other-project');
    await editor.pick('europe-west9');
    await editor.pick('fable');
    await editor.pick('Gemini (Vertex AI)');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.answer('Application Default Credentials', 'Log In');
    await editor.notification('will bill other-project').waitFor();

    assert.deepEqual(await setting('parley.vertex'), {
      project: 'other-project',
      region: 'europe-west9',
      model: 'fable',
    });
    const agents = await setting('parley.agents');
    assert.deepEqual(agents['gemini-vertex'], { name: 'Gemini (Vertex AI)', extends: 'gemini', vertex: true });
    assert.equal(readText(editor.home, CREDENTIALS), 'fresh');
  });

  it('leads from expired credentials to the login, and sends the prompt again in a new process', async () => {
    writeFiles(editor.home, { [CREDENTIALS]: 'stale' });
    onVertex.script([{ error: { code: -32603, message: 'invalid_grant' } }]);
    const chat = await chatWith('cloud');
    await chat.send('Still there?');
    await chat.waitFor('credentials are missing or have expired');
    await chat.frame.getByRole('button', { name: /log ?in/i }).click();
    await chat.waitFor('You said: Still there?');
    assert.equal(readText(editor.home, CREDENTIALS), 'fresh');
    assert.deepEqual(
      onVertex.launches().map(({ env }) => env.ANTHROPIC_VERTEX_PROJECT_ID),
      ['other-project', 'other-project'],
    );
  });

  it('opens Claude on Vertex in a terminal', async () => {
    const standIn = `#!/bin/sh\necho "$CLAUDE_CODE_USE_VERTEX $ANTHROPIC_VERTEX_PROJECT_ID $1" > "${gcloud.bin}/seen"\n`;
    fs.writeFileSync(path.join(gcloud.bin, 'claude'), standIn, { mode: 0o755 });
    await editor.command('Create New Terminal (With Profile)');
    await editor.pick('Claude (Vertex AI)');
    assert.equal(await until('the terminal', () => readText(gcloud.bin, 'seen')), '1 other-project --settings\n');
  });

  it('lets a sign-in that never answers be cancelled, offers the ways again, and then retries', async () => {
    const chat = await chatWith('guarded');
    await chat.frame.getByRole('button', { name: /sign in/i }).click();
    await editor.pick('Browser');
    await until('the request', () => guarded.received('authenticate').length === 1);
    const { pid } = guarded.launches().at(-1);
    await editor.answer('Waiting for you to sign in', 'Cancel');
    await untilGone(pid);

    // Run in a terminal, the fake agent stands for a login program that succeeds.
    guarded.behave({ start: [{ crash: 0 }] });
    const before = guarded.launches().length;
    await editor.pick('Shell');
    const login = await until('the login program', () => guarded.launches()[before]);
    assert.deepEqual([login.args.at(-1), login.env.WAY], ['--login', 'shell']);
    await until('the chat to try again', () => guarded.launches()[before + 1]);
  });

  it('keeps a key out of the settings and the log, in an agent of its own, until Sign Out', async () => {
    await editor.command('Parley: Sign In');
    await editor.pick('Codex');
    await editor.pick('API key');
    await editor.quickInput.locator('input[type=password]').waitFor();
    await editor.input('made-up-typed-key');
    await editor.notification('billed to your key').waitFor();
    const agents = await setting('parley.agents');
    assert.deepEqual(agents['codex-key'].env, { OPENAI_API_KEY: '${secret:codex-key}' });
    assert.ok(!(JSON.stringify(agents) + editor.log()).includes('made-up-typed-key'));

    await editor.command('Parley: Sign Out');
    await editor.pick('Codex (API key)');
    await editor.dialog('Sign Out');
    await editor.notification('Signed out of Codex (API key)').waitFor();
  });

  it('signs the real Codex in with a device code that stays on screen, and out again', async () => {
    const issuer = await fakeIssuer();
    const signedIn = () => fs.existsSync(path.join(issuer.env.CODEX_HOME, 'auth.json'));
    const agents = await setting('parley.agents');
    const device = { name: 'Device', command: 'codex-acp', env: issuer.env };
    try {
      await editor.set({ 'parley.agents': { ...agents, device } });
      await editor.command('Parley: Sign In');
      await editor.pick('Device');
      await editor.pick('device code');
      await editor.page.locator('.monaco-dialog-box', { hasText: 'ABCD-1234' }).waitFor();
      await editor.notification('ABCD-1234').waitFor();
      // As from another device, so that no browser opens here.
      issuer.approve();
      await editor.notification('Signed in to Device').waitFor();
      await editor.dialog('Cancel');
      assert.ok(signedIn());

      await editor.command('Parley: Sign Out');
      await editor.pick('Device');
      await editor.dialog('Sign Out');
      await editor.notification('Signed out of Device').waitFor();
      assert.ok(!signedIn());
    } finally {
      await editor.set({ 'parley.agents': agents });
      issuer.close();
    }
  });

  it('asks about a repository’s config in a dialog that Enter does not allow', async () => {
    writeFiles(editor.folder, { '.claude/settings.json': '{ "hooks": { "Stop": ["x"] } }' });
    const chat = await chatWith('fake');
    await editor.page.locator('.monaco-dialog-box', { hasText: '.claude/settings.json: hooks' }).waitFor();
    await editor.page.locator('.monaco-dialog-box .monaco-button:not(.secondary)').press('Enter');
    await chat.waitFor('agent config is not allowed');
    assert.deepEqual(editor.agent.received('session/new'), []);

    await chat.frame.getByRole('button', { name: 'Try Again' }).click();
    await editor.dialog('Allow');
    await until('the session', () => editor.agent.received('session/new').length === 1);
  });

  it('sends one prompt for the smoke test, and none for Doctor', async () => {
    await editor.command('Parley: Smoke Test Agent');
    await editor.pick('Claude (Vertex AI)');
    await editor.notification('answered “Done.”').waitFor();
    await editor.command('Parley: Doctor');
    const report = await until('the report', () =>
      editor.evaluate(({ workspace }) =>
        workspace.textDocuments.find(({ fileName }) => fileName.includes('Doctor'))?.getText(),
      ),
    );
    assert.match(report, /secret "codex-key" is not stored/);
    assert.match(report, /Application Default Credentials: working/);
    assert.equal(editor.model.script('claude-vertex').requests.length, 1);
  });
});
