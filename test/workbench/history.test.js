import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ChatStore } from '../../src/chats/chat-store.ts';
import { readText } from '../support/folders.js';
import { storeChat } from '../support/history.js';
import { until, untilGone } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

const MODES = {
  currentModeId: 'ask',
  availableModes: [
    { id: 'ask', name: 'Ask' },
    { id: 'plan', name: 'Planning' },
  ],
};
const CAPABILITIES = { sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {}, title: {} } };
const text = (words) => ({ type: 'text', text: words });

describe('a day of chats', () => {
  const editor = useEditor({
    files: { 'a.txt': 'one\n' },
    git: true,
    agent: {
      modes: MODES,
      capabilities: CAPABILITIES,
      on: { 'session/delete': [{ result: {} }], 'session/set_title': [{ result: {} }] },
    },
  });
  let chat;

  const status = (wanted) => chat.frame.locator(`main[data-status="${wanted}"]`).waitFor();
  const row = (label) => editor.quickInput.locator('.monaco-list-row', { hasText: label });
  const times = async (words) =>
    (await chat.frame.locator('.entry').allInnerTexts()).join('\n').split(words).length - 1;

  async function say(message, steps, shown) {
    editor.agent.script(steps);
    await chat.send(message);
    if (shown) await chat.waitFor(shown).then(() => status('idle'));
  }

  async function newChat() {
    await editor.execute('parley.newChat');
    chat = await editor.chat();
    await chat.frame.locator('.welcome').waitFor();
  }

  async function press(label, button) {
    await row(label).hover();
    await row(label).getByRole('button', { name: button }).click();
  }

  before(newChat);

  it('queues a message, lets it be edited, and runs an earlier one again from its checkpoint', async () => {
    await say('Plan the zebra crossing', [{ wait: 'first' }, { say: 'It needs paint.' }]);
    await status('running');
    await chat.send('Paint it blue');
    await chat.frame.locator('.queued').getByRole('button', { name: /Edit/ }).click();
    await until('the message in the box', async () => (await chat.box.inputValue()) === 'Paint it blue');
    await say('Paint it red', [{ write: 'a.txt', content: 'red\n' }, { say: 'Now red.' }]);
    await chat.frame.locator('.queued').waitFor();
    editor.agent.release('first');
    await chat.waitFor('Now red.');
    await status('idle');

    editor.agent.script([{ read: 'a.txt' }, { say: 'Now striped.' }]);
    const message = chat.frame.locator('[data-kind="user"]').last();
    await message.hover();
    await message.getByRole('button', { name: 'Edit and Run Again' }).click();
    await message.locator('textarea').fill('Paint it white');
    await message.locator('textarea').press('Enter');
    await chat.waitFor('Now striped.');
    await status('idle');
    assert.equal(readText(editor.folder, 'a.txt'), 'one\n');
    assert.equal(await times('Now red.'), 0);
    assert.match(editor.agent.prompts().at(-1), /Paint it white[^]*It needs paint/);
  });

  it('lets an idle agent go, and comes back in the same mode', async () => {
    await chat.frame.locator('[data-picker]', { hasText: 'Ask' }).click();
    await editor.pick('Planning');
    await chat.frame.locator('[data-picker]', { hasText: 'Planning' }).waitFor();
    await editor.set({ 'parley.timeouts.idle': 1 });
    await say('Rest', [{ say: 'Resting.' }], 'Resting.');
    await untilGone(editor.agent.launches().at(-1).pid);
    await editor.set({ 'parley.timeouts.idle': undefined });
    const changes = editor.agent.received('session/set_mode').length;
    await say('Wake', [{ say: 'Awake.' }], 'Awake.');
    assert.deepEqual(
      editor.agent
        .received('session/set_mode')
        .slice(changes)
        .map(({ modeId }) => modeId),
      ['plan'],
    );
    assert.equal(await times('Resting.'), 1);
  });

  it('tells of a chat that finishes out of sight, without taking the focus', async () => {
    await say('Take your time', [{ wait: 'second' }, { say: 'Took a while.' }]);
    await status('running');
    await newChat();
    await chat.box.fill('half a thought');
    editor.agent.release('second');
    await editor.notification('has finished "Plan the zebra').waitFor();
    await chat.frame
      .locator('.tabs')
      .getByLabel(/unread/i)
      .waitFor();
    assert.ok(await chat.box.evaluate((box) => document.hasFocus() && document.activeElement === box));
    await editor.execute('notifications.clearAll');
  });

  it('asks an agent’s questions in the editor’s own boxes', async () => {
    const requestedSchema = {
      type: 'object',
      required: ['colour', 'coats'],
      properties: { colour: { type: 'string', enum: ['red', 'white'] }, coats: { type: 'integer', maximum: 3 } },
    };
    const page = { mode: 'url', elicitationId: 'one', url: 'http://127.0.0.1/paint', message: 'Order the paint' };
    await say('Order supplies', [
      { request: 'elicitation/create', params: { mode: 'form', message: 'Which paint?', requestedSchema } },
      { request: 'elicitation/create', params: page },
      { say: 'Ordered.' },
    ]);
    await editor.pick('Answer…');
    await editor.pick('white');
    await editor.quickInput.getByText('(2/2)').waitFor();
    await editor.input('3');
    await editor.quickInput.getByText('Send', { exact: true }).waitFor();
    await editor.pick('coats');
    await editor.quickInput.getByText('(2/2)').waitFor();
    await editor.input('2');
    await editor.pick('Send');
    await chat.frame.locator('.pending', { hasText: 'Order the paint' }).waitFor();
    await editor.command('Parley: Answer Pending Request');
    await row(page.url).waitFor();
    await editor.pick('Decline');
    await chat.waitFor('Ordered.');
    assert.deepEqual(
      editor.agent.answers('elicitation/create').map(({ result }) => result),
      [{ action: 'accept', content: { colour: 'white', coats: 2 } }, { action: 'decline' }],
    );
  });

  it('brings a tab and its draft back after a reload, and resumes with nothing twice', async () => {
    await editor.command('Parley: Open Chat in Editor');
    await editor.execute('workbench.action.closeSidebar');
    await until('the tab', async () => (chat = await editor.chat()) && (await times('Ordered.')) === 1);
    await chat.box.fill('still typing');
    await until('the stored draft', () =>
      fs
        .globSync(path.join(editor.storage, 'chats/*.unsent.json'))
        .some((file) => readText('', file).includes('still typing')),
    );
    await editor.reload();
    chat = await editor.chat();
    await chat.waitFor('Ordered.');
    assert.equal(await chat.box.inputValue(), 'still typing');
    await say('And brushes', [{ say: 'Brushes too.' }], 'Brushes too.');
    assert.equal(await times('Ordered.'), 1);
    const [before, after] = editor.agent.received('session/prompt').slice(-2);
    assert.equal(after.sessionId, before.sessionId);
    await editor.execute('workbench.action.closeAllEditors');
  });

  it('lists each chat once, with those of the agent’s own CLI, and searches their text', async () => {
    const lines = [
      { sessionId: 'from-cli', cwd: editor.folder },
      { sessionUpdate: 'user_message_chunk', content: text('Begun in a $(terminal)') },
      { sessionUpdate: 'agent_message_chunk', content: text('Said long ago.') },
    ];
    fs.writeFileSync(
      path.join(editor.agent.folder, 'from-cli.session'),
      lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
    );
    await editor.command('Parley: History');
    await row('Begun in a').waitFor();
    assert.equal((await editor.picks()).length, 3);
    await editor.quickInput.locator('input').first().fill('STRIPED zebra');
    await row('Now striped.').waitFor();
    assert.equal((await editor.picks()).length, 1);
    await editor.quickInput.locator('input').first().fill('begun');
    await editor.pick('Begun in a');
    chat = await editor.chat();
    await chat.waitFor('Said long ago.');
    await say('Go on', [{ say: 'Going on.' }], 'Going on.');
    assert.equal(await times('Said long ago.'), 1);
    assert.equal(editor.agent.received('session/prompt').at(-1).sessionId, 'from-cli');
    assert.equal(editor.model.requests.length, 0);
  });

  it('renames, exports and deletes', async () => {
    await editor.command('Parley: Rename Chat');
    await editor.quickInput.getByText('Rename Chat', { exact: true }).waitFor();
    await editor.input('From the CLI');
    const told = await until('the agent to be told', () => editor.agent.received('session/set_title')[0]);
    assert.deepEqual(told, { sessionId: 'from-cli', title: 'From the CLI' });

    await editor.command('Parley: History');
    await press('Order supplies', 'Rename');
    await editor.quickInput.getByText('Rename Chat', { exact: true }).waitFor();
    await editor.input('Shopping');
    await press('Shopping', 'Delete');
    await editor.dialog('Delete');
    await row('From the CLI').waitFor();
    assert.deepEqual(editor.agent.received('session/delete'), []);
    await press('From the CLI', 'Delete');
    await editor.dialog('Delete from Fake Too');
    await until('the agent to delete it', () => editor.agent.received('session/delete')[0]?.sessionId === 'from-cli');
    await row('zebra').waitFor();
    assert.equal((await editor.picks()).length, 1);
    assert.equal(fs.globSync(path.join(editor.storage, 'chats/*.jsonl')).length, 1);

    await editor.set({ 'files.simpleDialog.enable': true });
    await press('zebra', 'Export as Markdown');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.page.locator('.editor-instance .view-line', { hasText: 'zebra' }).first().waitFor();
    const markdown = readText(editor.folder, 'plan-the-zebra-crossing.md');
    assert.match(markdown, /^# Plan the zebra crossing\n[^]*## Fake\n\nIt needs paint\./);
  });

  it('carries a chat over to a real agent, which can then be steered', async () => {
    const script = editor.model.script('codex');
    const rest = Promise.withResolvers();
    script.add({ say: ['Taking over', rest.promise, '.'] }, { say: 'Yellow, then.' });
    await editor.command('Parley: History');
    await editor.pick('zebra');
    chat = await editor.chat();
    await chat.waitFor('Took a while.');
    await until('the focus', () => chat.box.evaluate((box) => document.hasFocus() && document.activeElement === box));
    const continued = editor.execute('parley.continueWithAnotherAgent');
    await editor.pick('Codex');
    await continued;
    await chat.waitFor('Taking over');
    assert.match(script.requests[0].text, /# Goal[\s\\n]+Plan the zebra crossing[^]*Now striped/);
    await chat.box.fill('Make it yellow');
    await chat.box.press('ControlOrMeta+Enter');
    await chat.frame.locator('[data-kind="user"]', { hasText: 'Make it yellow' }).waitFor();
    rest.resolve();
    await chat.waitFor('Yellow, then.');
    await status('idle');
    assert.equal(await chat.frame.locator('[data-kind="turn"]').count(), 1);
  });

  it('shows more of a long History, and goes on at the first new row', async () => {
    const store = new ChatStore(path.join(editor.storage, 'chats'));
    for (let n = 1; n <= 32; n++) {
      await storeChat(store, `Errand ${n}`, {
        cwd: editor.folder,
        updated: Date.now() + 1e6 - n * 1000,
        texts: ['Go'],
      });
    }
    await editor.command('Parley: History');
    await row('Errand 2').first().waitFor();
    await editor.page.keyboard.press('ArrowUp');
    const focused = (label) => row(label).and(editor.page.locator('.focused')).waitFor();
    await focused('Show More');
    await editor.page.keyboard.press('Enter');
    await focused('Errand 31');
    assert.equal(await row('Show More').count(), 0);
    await editor.page.keyboard.press('Enter');
    await chat.waitFor('Errand 31');
  });
});
