import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readText, tempFolder, writeFiles } from '../support/folders.js';
import { until, untilGone } from '../support/until.js';
import { useEditor } from '../support/workbench.js';
import { openWithSecondFolder } from '../support/workbench/workspace.js';
import { useDisks } from '../unit/faults/disks.js';

describe('faults in the editor', () => {
  const editor = useEditor({ files: { 'a.txt': 'mine\n' }, git: true });
  const mount = useDisks();
  let chat;

  const idle = () => chat.frame.locator('main[data-status="idle"]').waitFor();

  async function send(steps) {
    await idle();
    editor.agent.script(steps);
    await chat.send('go');
  }

  it('keeps the chat and the way back, and no process, when the extension host is killed in a turn', async () => {
    await editor.execute('parley.openChat');
    chat = await editor.chat();
    await send([{ grandchild: true }, { write: 'a.txt', content: 'theirs\n' }, { say: 'Half way' }, { hang: true }]);
    await chat.waitFor('Half way');
    await chat.box.fill('a draft');
    const chats = path.join(editor.storage, 'chats');
    const stored = (text) => fs.readdirSync(chats).some((name) => readText(chats, name).includes(text));
    await until('the chat to be stored', () => stored('Half way') && stored('a draft'));
    process.kill(editor.pid, 'SIGKILL');
    for (const pid of [editor.agent.launches()[0].pid, ...editor.agent.grandchildren()]) await untilGone(pid);

    await editor.page.reload();
    await editor.command('Parley: Open Chat');
    chat = await editor.chat();
    await chat.waitFor(/Half way[^]*This turn was interrupted[^]*a\.txt/);
    assert.equal(await chat.box.inputValue(), 'a draft');
    assert.equal(editor.agent.prompts().length, 1);
    await editor.command('Parley: Undo Last Turn');
    await editor.dialog('Undo Anyway');
    await until('the undo', () => readText(editor.folder, 'a.txt') === 'mine\n');
  });

  it('undoes the turn that a reload cut short, and not the one before, with the chat out of sight', async () => {
    await send([{ write: 'good.txt', content: 'good\n' }]);
    await chat.waitFor('good.txt');
    await send([{ write: 'a.txt', content: 'cut\n' }, { say: 'Cut here' }, { hang: true }]);
    await chat.waitFor('Cut here');
    await editor.execute('workbench.view.explorer');
    const { pid } = editor;
    await editor.reload();
    await untilGone(pid);
    await editor.openFile('a.txt');
    await editor.page.locator('.codelens-decoration a', { hasText: 'Keep' }).waitFor();
    await editor.command('Parley: Undo Last Turn');
    await until('the undo', () => readText(editor.folder, 'a.txt') === 'mine\n');
    assert.equal(readText(editor.folder, 'good.txt'), 'good\n');
  });

  it('undoes what a script’s prompt had changed before a reload', async () => {
    editor.agent.script([{ write: 'a.txt', content: 'scripted\n' }, { hang: true }]);
    await editor.command('Parley: Run Prompt');
    await editor.input('By script');
    await until('the edit', () => readText(editor.folder, 'a.txt') === 'scripted\n');
    await editor.reload();
    await editor.command('Parley: Undo Last Turn');
    await editor.notification('Undid “By script” in a.txt').waitFor();
    assert.equal(readText(editor.folder, 'a.txt'), 'mine\n');
  });

  it('shows and undoes what a rescue had changed before a reload', async () => {
    editor.agent.script([{ write: 'a.txt', content: 'rescued\n' }, { hang: true }]);
    await editor.command('Parley: Rescue');
    await editor.input('Cut short');
    await until('the edit', () => readText(editor.folder, 'a.txt') === 'rescued\n');
    await editor.reload();
    await editor.notification('Its window was closed. 1 file changed.').waitFor();
    await editor.command('Parley: Undo Last Turn');
    await until('the undo', () => readText(editor.folder, 'a.txt') === 'mine\n');
    await editor.execute('parley.openChat');
    chat = await editor.chat();
  });

  it('leaves a file whole when an agent’s write does not fit on the disk', async function () {
    const dir = path.join(editor.folder, 'small');
    fs.mkdirSync(dir);
    const disk = mount(this, dir);
    writeFiles(dir, { 'b.txt': 'mine\n' });
    disk.fill(8192);
    const content = 'a long line of text\n'.repeat(2000);
    const write = (name) => ({ request: 'fs/write_text_file', params: { path: path.join(dir, name), content } });
    await send([write('b.txt'), write('new.txt'), { say: 'Tried.' }]);
    await chat.waitFor('Tried.');
    await idle();
    assert.deepEqual([readText(dir, 'b.txt')?.length, readText(dir, 'new.txt')?.length], [5, undefined]);
    for (const { error } of editor.agent.answers('fs/write_text_file')) assert.match(JSON.stringify(error), /is full/);
  });

  it('says when storage is read-only, goes on, and stores the chat later', async function () {
    const disk = mount(this, editor.storage);
    await disk.remount('ro');
    await editor.execute('parley.newChat');
    await until('the new chat', async () => !(await (chat = await editor.chat()).text()).includes('Half way'));
    await send([{ say: 'Still here.' }]);
    await chat.waitFor(/No checkpoint[^]*read-only[^]*Still here\./);
    await editor.notification(/Parley cannot store its chats.*read-only/).waitFor();
    await disk.remount('rw');
    const chats = path.join(editor.storage, 'chats');
    await until('the chat', () => fs.readdirSync(chats).some((name) => readText(chats, name).includes('Still here.')));
  });

  it('shows a 10 MB tool output cut, and opens the whole in an editor', async () => {
    const text = `${'x'.repeat(99)}\n`.repeat(100_000);
    const content = [{ type: 'content', content: { type: 'text', text } }];
    const update = { sessionUpdate: 'tool_call', toolCallId: 'big', title: 'Print much', status: 'completed', content };
    await send([{ update }]);
    await chat.frame.getByText('Print much').click();
    await chat.waitFor('Only part is shown');
    assert.ok((await chat.text()).length < text.length / 10);
    await chat.frame.getByRole('button', { name: 'Open the Whole Output' }).click();
    const opened = () => editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText().length);
    await until('the whole output', async () => (await opened()) === text.length);
  });

  it('works in the second folder when the active file is there', async () => {
    const second = tempFolder({ 'there.txt': '' });
    editor.agent.behave({ capabilities: { sessionCapabilities: { additionalDirectories: {} } } });
    await openWithSecondFolder(editor, second, 'second');
    await editor.page.getByRole('treeitem', { name: 'there.txt' }).click();
    // The tab shows before its editor is the active one.
    await editor.statusBar('Plain Text').waitFor();
    await editor.command('Parley: Open Chat');
    const opened = await until('the session', () =>
      editor.agent.received('session/new').find(({ cwd }) => cwd === second),
    );
    assert.deepEqual(opened.additionalDirectories, [editor.folder]);
  });
});
