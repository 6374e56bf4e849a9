import assert from 'node:assert/strict';
import { readText, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;
const edit = (file, content) => ({
  permission: { title: `Edit ${file}`, kind: 'edit', locations: [{ path: `$cwd/${file}` }] },
  allowed: [{ write: file, content }],
});
const MODELS = {
  id: 'model',
  name: 'Model',
  category: 'model',
  type: 'select',
  currentValue: 'small',
  options: [
    { value: 'small', name: 'Small' },
    { value: 'large', name: 'Large' },
  ],
};

describe('rescue', () => {
  const editor = useEditor({
    git: true,
    files: { 'a.txt': lines(1, 6), 'b.txt': 'b\n', '.gitignore': 'deps/\n' },
    agent: { configOptions: [MODELS] },
  });
  const row = (text) =>
    editor.page.getByRole('tree', { name: 'Jobs' }).locator('.monaco-list-row', { hasText: text }).first();
  const button = (name) => editor.quickInput.getByRole('button', { name }).click();
  const lastPrompt = () => JSON.stringify(editor.agent.received('session/prompt').at(-1));
  const clearNotifications = () => editor.execute('notifications.clearAll');
  /** Rows can move from under the pointer, which hides their buttons. */
  const act = (job, action) =>
    until(`${action} on ${job}`, async () => {
      await row(job).hover();
      await row(job).getByRole('button', { name: action }).click({ timeout: 3000 });
      return true;
    });

  it('carries the ticked context, edits unasked behind a checkpoint, and is undone', async () => {
    writeFiles(editor.folder, { 'b.txt': 'uncommitted\n', '.env': 'KEY=hush\n' });
    await editor.evaluate(async (vscode) => {
      const terminal = vscode.window.createTerminal({ shellPath: 'bash' });
      terminal.show();
      await new Promise((resolve) => vscode.window.onDidChangeTerminalShellIntegration(resolve));
      // It waits for Enter, because the editor can miss the output of a command that ends at once.
      terminal.sendText(`read; printf '\\033[31mbo%s\\033[0m\\n' om; (exit 3)`);
      const { execution } = await new Promise((resolve) => vscode.window.onDidStartTerminalShellExecution(resolve));
      const output = Array.fromAsync(execution.read());
      terminal.sendText('');
      await output;
      const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'a.txt');
      const range = new vscode.Range(0, 0, 0, 1);
      vscode.languages.createDiagnosticCollection().set(uri, [new vscode.Diagnostic(range, 'One is wrong')]);
      await vscode.window.showTextDocument(uri, { selection: new vscode.Range(0, 0, 2, 0) });
    });
    editor.agent.script([edit('a.txt', lines('one', 6)), { say: 'It was a digit.' }]);
    await editor.command('Parley: Rescue');
    await until('the diff', async () => (await editor.picks()).length === 4);
    await editor.pick('Problems (1)');
    await button('Check Command');
    await editor.quickInput.getByText('done only when this passes').waitFor();
    await editor.input('grep one a.txt');
    await editor.quickInput.getByText('check: grep one a.txt').waitFor();
    await editor.page.keyboard.type('The first line is wrong');
    await editor.page.keyboard.press('Enter');

    await editor.notification('The check passes. 1 file changed.').waitFor();
    assert.match(
      lastPrompt(),
      /The first line is wrong.*a\.txt#L1-L2.*exit code 3.*\\nboom.*\+uncommitted.*not shown: \.env/,
    );
    assert.doesNotMatch(lastPrompt(), /One is wrong|hush/);
    assert.equal(readText(editor.folder, 'a.txt'), lines('one', 6));
    await editor.answer('The check passes', 'Undo');
    await until('the undo', () => readText(editor.folder, 'a.txt') === lines(1, 6));
    await editor.execute('parley.jobs.focus');
    await row(/^Undone · /).waitFor();

    await editor.openFile('b.txt');
    await editor.execute('parley.showJobTranscript');
    await editor.page.locator('.tab.active', { hasText: 'Rescue: The first line' }).waitFor();
    assert.equal(await editor.page.locator('.tab', { hasText: 'Rescue: The first line' }).count(), 1);
  });

  it('starts from a diagnostic, from the terminal’s menu and from a failed turn', async () => {
    const offered = async (pattern) => {
      const box = editor.quickInput.locator('.quick-input-box input');
      await until(`${pattern} in the box`, async () => pattern.test(await box.inputValue()));
      const rows = await editor.picks();
      await box.press('Escape');
      return rows.join();
    };
    await clearNotifications();
    await editor.openFile('a.txt');
    await editor.execute('cursorTop');
    await editor.execute('editor.action.quickFix');
    await editor.page.locator('.action-widget').getByText('Rescue with Parley').waitFor();
    await editor.page.keyboard.press('Enter');
    await offered(/^Fix a.txt:1: One is wrong$/);

    await editor.page.locator('.xterm-screen:visible').click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Rescue Failed Command' }).click({ delay: 200 });
    assert.match(await offered(/^Find out why "read; printf/), /exit code 3/);
    await editor.execute('workbench.action.closePanel');

    editor.agent.script([{ error: { code: 429, message: 'Rate limit reached' } }]);
    await editor.command('Parley: Open Chat');
    const chat = await editor.chat();
    await chat.send('Port the parser');
    await chat.frame.locator('[data-remedy=rescue]').click();
    await editor.pick('Fake');
    await until('the suggestion', async () => (await editor.picks()).join().includes('Chat with Fake'));
    await editor.page.keyboard.press('Enter');
    await editor.notification('No file was changed').waitFor();
    assert.match(lastPrompt(), /got stuck on: Port the parser.*# Goal.*Failed/);
    await chat.frame.locator('.entry[data-kind=job]').waitFor();
  });

  it('runs in the background through a reload, and is applied with its conflict marked', async () => {
    await clearNotifications();
    writeFiles(editor.folder, { 'deps/lib.txt': 'lib\n' });
    editor.agent.script([
      { update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.25, currency: 'USD' } } },
      edit('a.txt', lines('agent', 6)),
      { permission: { title: 'npm test', kind: 'execute', rawInput: { command: 'npm test' } } },
    ]);
    await editor.command('Parley: Rescue in Background');
    await button('Set Up the Copy for Tests');
    await editor.pick('deps');
    await button('OK');
    await editor.quickInput.getByText('A command to run').waitFor();
    await editor.input('test -f deps/lib.txt');
    await editor.quickInput.getByText('Rescue in Background · Fake').waitFor();
    await editor.input('Spell out the numbers');
    await editor.statusBar('Spell out the numbers').click();
    await row(/Waiting for you · \d+ s · \$0\.25/).waitFor();

    await editor.reload();
    await editor.execute('parley.jobs.focus');
    await row(/Interrupted · \d+ s · \$0\.25/).waitFor();
    editor.agent.script([edit('c.txt', 'new\n'), { say: 'Both are done.' }]);
    await editor.answer('Interrupted. Its window was closed.', 'Resume');
    await editor.answer('2 files changed in its copy', 'Show Changes');
    await editor.page.locator('.multiDiffEntry', { hasText: 'agent' }).waitFor();

    editor.agent.script([{ say: 'Reading' }, { crash: 1 }]);
    editor.agent.script([{ say: '```json\n{"verdict":"approve","summary":"Fine","findings":[]}\n```' }]);
    await act('Spell out the numbers', 'Review Rescue');
    await editor.pick('Fake');
    await row(/Interrupted · /).waitFor();
    await editor.answer('Interrupted. Fake exited with code 1.', 'Resume');
    await row('Fake, run 2').waitFor();
    await row(/Done · /).waitFor();
    assert.match(lastPrompt(), /c\.txt/);

    writeFiles(editor.folder, { 'a.txt': lines('user', 'six') });
    await editor.command('Parley: Apply Rescue');
    await editor.notification('Conflicts are marked in a.txt').waitFor();
    await editor.page.locator('.view-line', { hasText: '=======' }).first().waitFor();
    assert.match(readText(editor.folder, 'a.txt'), /^<{7}.*\nuser\n={7}\nagent\n>{7}.*\n2\n3\n4\n5\nsix\n$/);
    assert.equal(readText(editor.folder, 'c.txt'), 'new\n');

    await editor.command('Parley: Undo Rescue');
    await until('the undo', () => readText(editor.folder, 'c.txt') === undefined);
    assert.equal(readText(editor.folder, 'a.txt'), lines('user', 'six'));
  });

  it('refuses a wrong option by name', async () => {
    await editor.execute('parley.rescueInBackground', { problem: 'x', modle: 'y' });
    await editor.notification(/Wrong options.*modle/).waitFor();
  });

  it('resumes the last rescue from the box with another model, and is cancelled from the view', async () => {
    await clearNotifications();
    editor.agent.script([{ hang: true }]);
    await editor.command('Parley: Rescue');
    await button('Resume Rescue: Spell out the numbers');
    await editor.quickInput.getByText('Resume Rescue').waitFor();
    await button('Agent, Model and Effort');
    await editor.pick('Fake');
    await editor.pick('Large');
    await editor.quickInput.getByText('Fake · large').waitFor();
    await editor.input('And the rest');
    await until('the prompt', () => /Go on with the problem.*And the rest/.test(lastPrompt()));
    assert.equal(editor.agent.received('session/set_config_option').at(-1).value, 'large');
    await act('Spell out the numbers', 'Cancel Job');
    await row(/Cancelled · /).waitFor();
    await clearNotifications();
  });

  it('lists what a rescue had changed when its window was killed', async () => {
    editor.agent.script([edit('b.txt', 'half done\n'), { hang: true }]);
    void editor.execute('parley.rescue', { problem: 'Never ends', context: false }).catch(() => {});
    await until('the edit', () => readText(editor.folder, 'b.txt') === 'half done\n');
    process.kill(editor.pid, 'SIGKILL');
    await editor.page.reload();
    await act('Never ends', 'Undo Rescue');
    await editor.page.locator('.monaco-dialog-box').waitFor();
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: /^Undo/ }).click();
    await until('the undo', () => readText(editor.folder, 'b.txt') === 'uncommitted\n');
  });
});
