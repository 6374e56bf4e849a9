import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../support/folders.js';
import { until, untilGone } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

const run = (line) => ({ permission: { title: line, kind: 'execute', rawInput: { command: line } } });
const BOM = '\uFEFF';

describe('permissions and files in the editor', () => {
  const editor = useEditor({
    files: {
      'a.txt': 'one\ntwo\nthree\n',
      'dos.txt': `${BOM}one\r\ntwo\r\n`,
      'wide.txt': Buffer.from(`${BOM}één\ntwee\n`, 'utf16le'),
    },
  });
  let chat;
  let answered;
  const answers = () =>
    editor.agent.answers('session/request_permission').map(({ result }) => result.outcome.optionId ?? 'cancelled');
  const newAnswers = () => answers().slice(answered);
  const status = (name) => chat.frame.locator(`main[data-status="${name}"]`).waitFor();
  const picker = () => editor.quickInput.getByText('Decide Later');

  async function send(steps) {
    const turns = editor.agent.prompts().length;
    editor.agent.script(steps);
    await chat.send('go');
    await until('the prompt', () => editor.agent.prompts().length > turns);
  }

  beforeEach(async () => {
    await editor.execute('notifications.clearAll');
    await editor.execute('parley.openChat');
    chat = await editor.chat();
    await status('idle');
    answered = answers().length;
  });

  it('does not open while the user types, and leads there by a notification', async () => {
    await send([{ wait: 'typing' }, run('make')]);
    await editor.page.keyboard.type('also ');
    editor.agent.release('typing');
    await editor.notification('is waiting in').waitFor();
    await editor.page.keyboard.type('this');
    await editor.page.keyboard.press('Enter');
    await chat.frame.locator('.queued', { hasText: 'also this' }).waitFor();
    assert.deepEqual([await picker().isVisible(), newAnswers()], [false, []]);
    await editor.answer('is waiting in', 'Answer…');
    await editor.pick('Allow');
    await chat.waitFor('You said: also this');
    assert.deepEqual(newAnswers(), ['allow']);
  });

  it('takes no stray key for an answer, and loses no text', async () => {
    await send([run('rm -r build')]);
    await picker().waitFor();
    for (const key of ['Enter', 'Enter', 'ArrowUp', 'Enter']) await editor.page.keyboard.press(key);
    await picker().waitFor({ state: 'hidden' });
    await editor.statusBar('Fake is waiting').waitFor();
    await chat.frame.locator('.pending').waitFor();

    await editor.command('Parley: Answer Pending Request');
    await picker().waitFor();
    await editor.page.keyboard.type('Allow');
    await editor.page.keyboard.press('Enter');
    await until('the text in the composer', async () => (await chat.box.inputValue()) === 'Allow');
    assert.deepEqual(newAnswers(), []);
    await chat.box.fill('');

    await editor.execute('parley.stop');
    await status('idle');
    assert.deepEqual(newAnswers(), ['cancelled']);
  });

  it('gives the focus back to the chat after an answer and after Escape', async () => {
    await send([{ all: [run('first'), run('second')] }]);
    await editor.pick('Allow');
    await editor.quickInput.getByText('second').waitFor();
    await editor.quickInput.getByText('Fake · go').waitFor();
    await editor.page.keyboard.press('Escape');
    await until('the focus', () => chat.box.evaluate((box) => document.hasFocus() && document.activeElement === box));
    await editor.execute('parley.stop');
    assert.deepEqual(newAnswers(), ['allow', 'cancelled']);
  });

  it('opens the request whose button was pressed', async () => {
    await send([{ all: [run('one'), run('two')] }]);
    await picker().waitFor();
    await editor.page.keyboard.press('Escape');
    await chat.frame.getByRole('button', { name: 'Allow or Reject…' }).last().click();
    await editor.quickInput.getByText('two').waitFor();
    await editor.execute('parley.stop');
  });

  it('closes the picker when the turn is stopped', async () => {
    await send([run('sleep')]);
    await picker().waitFor();
    await editor.execute('parley.stop');
    await picker().waitFor({ state: 'hidden' });
    assert.deepEqual(newAnswers(), ['cancelled']);
  });

  it('shows the whole edit before the answer, and after a rejection', async () => {
    const content = [{ type: 'diff', path: '$cwd/a.txt', oldText: 'two', newText: 'TWO' }];
    await send([{ permission: { title: 'Edit a.txt', kind: 'edit', content } }]);
    await editor.pick('Show the Edit');
    await editor.page.locator('.monaco-diff-editor .modified .view-lines', { hasText: /one.*TWO.*three/s }).waitFor();
    await editor.screenshot('permission-edit');
    await editor.page.locator('.editor-actions').getByText('Answer…').click();
    await editor.pick('Reject');
    await chat.frame.locator('.tool[data-status="rejected"]', { hasText: /two[^]*TWO/ }).waitFor();
    await editor.execute('workbench.action.closeAllEditors');
  });

  it('keeps the texts of a diff of several files for as long as its tab', async () => {
    const content = ['x', 'y'].map((name) => ({ type: 'diff', path: `$cwd/${name}.txt`, newText: `new ${name}` }));
    await send([{ permission: { title: 'Write both', kind: 'edit', content } }]);
    await editor.pick('Show the Edit');
    await editor.page.locator('.multiDiffEditor .view-lines', { hasText: /new.y/ }).waitFor();
    const uri = await editor.evaluate((vscode) =>
      String(vscode.workspace.textDocuments.find((document) => document.getText() === 'new y').uri),
    );
    // Under a new name each time, since the editor has a cache of its own.
    const held = () =>
      editor.evaluate(
        (vscode, from) =>
          vscode.workspace.openTextDocument(vscode.Uri.parse(from).with({ path: `/${Math.random()}` })).then(
            (document) => document.getText(),
            () => null,
          ),
        uri,
      );
    await editor.openFile('a.txt');
    await editor.execute('workbench.action.closeActiveEditor');
    assert.equal(await held(), 'new y');
    await editor.execute('workbench.action.closeAllEditors');
    await until('the text to be freed', async () => (await held()) === null);
    await editor.execute('parley.stop');
  });

  it('shows the whole command before the answer, and after a rejection', async () => {
    const line = `echo ${'long '.repeat(60)}\nrm -r last`;
    await send([{ permission: { title: 'Tidy up', kind: 'execute', rawInput: { command: line } } }]);
    await editor.pick('Show the Whole Command');
    const shown = () =>
      editor.evaluate((vscode) => vscode.window.visibleTextEditors.map((each) => each.document.getText()));
    await until('the command', async () => (await shown()).includes(line));
    await editor.command('Parley: Answer Pending Request');
    await editor.pick('Reject');
    const rejected = chat.frame.locator('.tool[data-status="rejected"]', { hasText: 'Tidy up' });
    await rejected.getByText('Tidy up').click();
    await rejected.getByText('rm -r last').waitFor();
    await editor.execute('workbench.action.closeAllEditors');
  });

  it('adds a rule from the picker, lists it and revokes it', async () => {
    await send([run('npm test'), run('npm test'), run('npm test $(rm x)')]);
    await editor.pick('Add a Rule');
    await editor.pick('Allow "npm test"');
    await until('two answers', () => newAnswers().length === 2);
    await until('the third request', async () => /npm test \$.?\(rm x\)/.test(await chat.text()));
    await editor.execute('parley.stop');
    assert.deepEqual(newAnswers(), ['allow', 'allow', 'cancelled']);
    await editor.command('Parley: Permission Rules');
    await editor.pick('Allow "npm test"');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await until('no rules', () =>
      editor.evaluate((vscode) => vscode.workspace.getConfiguration('parley').get('permissions.rules').length === 0),
    );
  });

  it('shows a badge, the status bar and a notification while the view is hidden', async () => {
    await send([{ wait: 'hidden' }, { say: 'said while hidden' }, run('ls')]);
    await editor.execute('workbench.view.explorer');
    editor.agent.release('hidden');
    await editor.notification('is waiting in').waitFor();
    await editor.page.locator('.activitybar [aria-label*="Waiting requests"]').first().waitFor();
    await editor.statusBar('Fake is waiting').click();
    await editor.pick('Allow');
    await editor.answer('has finished', 'Show Chat');
    await (await editor.chat()).waitFor('said while hidden');
  });

  it('saves unsaved text before a turn, serves it during one, and makes edits that can be undone', async () => {
    const show = () =>
      editor.evaluate(
        (vscode, file) => vscode.window.showTextDocument(vscode.Uri.file(file)).then(() => null),
        path.join(editor.folder, 'a.txt'),
      );
    const type = (text) =>
      editor.evaluate(async (vscode, added) => {
        await vscode.window.activeTextEditor.edit((builder) => builder.insert(new vscode.Position(0, 0), added));
      }, text);
    await show();
    await type('before\n');
    const params = { path: '$cwd/a.txt' };
    await send([
      { wait: 'typed' },
      { request: 'fs/read_text_file', params },
      { request: 'fs/write_text_file', params: { ...params, content: 'during\nbefore\none\ntwo\nTHREE\n' } },
    ]);
    assert.equal(readText(editor.folder, 'a.txt'), 'before\none\ntwo\nthree\n');
    await type('during\n');
    editor.agent.release('typed');
    await until('the write', () => readText(editor.folder, 'a.txt').endsWith('THREE\n'));
    assert.equal(editor.agent.answers('fs/read_text_file')[0].result.content, 'during\nbefore\none\ntwo\nthree\n');
    await status('idle');
    await show();
    await editor.execute('undo');
    assert.equal(
      await editor.evaluate((vscode) => vscode.window.activeTextEditor.document.getText()),
      'during\nbefore\none\ntwo\nthree\n',
    );
  });

  it('keeps a file’s BOM, line ends and encoding, and creates folders', async () => {
    const write = (name, content) => ({ request: 'fs/write_text_file', params: { path: `$cwd/${name}`, content } });
    await send([
      write('dos.txt', 'one\nTWO\n'),
      write('wide.txt', 'één\ndrie\n'),
      write('new/deep/b.txt', 'b\n'),
      { say: 'all written' },
    ]);
    await chat.waitFor('all written');
    const bytes = (name) => fs.readFileSync(path.join(editor.folder, name));
    assert.deepEqual(bytes('dos.txt'), Buffer.from(`${BOM}one\r\nTWO\r\n`));
    assert.deepEqual(bytes('wide.txt'), Buffer.from(`${BOM}één\ndrie\n`, 'utf16le'));
    assert.deepEqual(bytes('new/deep/b.txt'), Buffer.from('b\n'));
  });

  it('asks before it writes outside the workspace, and shows a terminal’s output', async () => {
    const file = path.join(editor.home, 'outside.txt');
    const terminal = { terminalId: '$made.terminalId' };
    const content = [{ type: 'terminal', ...terminal }];
    const args = ['-e', 'console.log("printed", 6 * 7); process.exitCode = 3'];
    await send([
      { request: 'fs/write_text_file', params: { path: file, content: 'far\n' } },
      { request: 'terminal/create', params: { command: process.execPath, args }, as: 'made' },
      { update: { sessionUpdate: 'tool_call', toolCallId: 'run', title: 'Compute', kind: 'execute', content } },
      { request: 'terminal/wait_for_exit', params: terminal },
      { update: { sessionUpdate: 'tool_call_update', toolCallId: 'run', status: 'in_progress' } },
      { wait: 'seen' },
      { request: 'terminal/release', params: terminal },
      { update: { sessionUpdate: 'tool_call_update', toolCallId: 'run', status: 'failed' } },
    ]);
    await editor.quickInput.getByText('Write outside.txt, outside the workspace').waitFor();
    await editor.quickInput.getByText(path.join('home', 'outside.txt')).waitFor();
    assert.ok(!fs.existsSync(file));
    await editor.pick('Allow');
    await chat.waitFor('printed 42');
    await chat.waitFor('exit 3');
    editor.agent.release('seen');
    await status('idle');
    assert.equal(fs.readFileSync(file, 'utf8'), 'far\n');
  });

  it('gives back a command that was refused, and asks before it closes a working chat', async () => {
    await chat.send('/review the error handling');
    await until('the text', async () => (await chat.box.inputValue()) === '/review the error handling');
    await send([{ hang: true }]);
    const closing = editor.execute('parley.closeChat');
    await editor.dialog('Cancel');
    await closing;
    await status('running');
    await editor.execute('parley.stop');
  });

  it('shows the traffic of both sides, with secrets masked', async () => {
    await send([{ say: 'the key is sk-0123456789abcdefghij' }]);
    await status('idle');
    await editor.command('Parley: Show Protocol Traffic');
    await until('the traffic', async () => /← fake .*the key is •••/.test(await editor.log()));
    assert.match(await editor.log(), /→ fake .*session\/prompt/);
    assert.doesNotMatch(await editor.log(), /sk-0123/);
  });

  it('keeps transcript and draft through a crash and a reload, and leaves no process behind', async () => {
    await send([
      { grandchild: true },
      { say: 'my last words' },
      { wait: 'die' },
      { stderr: 'out of memory\n' },
      { crash: 9 },
    ]);
    await chat.box.fill('a draft');
    editor.agent.release('die');
    await chat.frame.locator('.failure', { hasText: /code 9[^]*out of memory/ }).waitFor();
    await chat.frame.locator('[data-remedy="showLog"]').waitFor();
    await untilGone(editor.agent.grandchildren()[0]);
    await chat.frame.locator('[data-remedy="retry"]').click();
    await chat.waitFor('You said: go');
    const { pid } = editor.agent.launches().at(-1);
    await editor.reload();
    await untilGone(pid);
    await editor.execute('parley.openChat');
    chat = await editor.chat();
    await chat.waitFor('my last words');
    assert.equal(await chat.box.inputValue(), 'a draft');
  });

  it('starts a new chat by key, which recalls the prompts of the other', async () => {
    await chat.box.click();
    await chat.box.fill('@');
    // The answer has come the same way as word that the chat has the focus.
    await chat.frame.locator('#completions').waitFor();
    await chat.box.press('ControlOrMeta+n');
    await chat.frame.locator('.welcome').waitFor();
    await chat.box.press('ArrowUp');
    assert.equal(await chat.box.inputValue(), 'go');
  });
});

describe('an untrusted workspace', () => {
  const editor = useEditor({ trusted: false });

  it('starts no agent, and says why', async () => {
    await editor.command('Parley: Open Chat');
    await (await editor.chat()).frame.locator('[data-remedy="trustWorkspace"]').waitFor();
    assert.deepEqual(editor.agent.launches(), []);
  });

  it('refuses a review and a rescue before it asks anything', async () => {
    for (const [command, what] of Object.entries({ 'parley.panelReview': 'A review', 'parley.rescue': 'A rescue' })) {
      await editor.execute(command);
      await editor.notification(what).getByRole('button', { name: 'Manage Workspace Trust' }).waitFor();
    }
  });
});
