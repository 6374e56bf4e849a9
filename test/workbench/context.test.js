import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { readText, tempFolder, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';
import { openWithSecondFolder } from '../support/workbench/workspace.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const FILES = {
  '.gitignore': 'build/\n.env\n',
  '.env': 'TOKEN=made-up\n',
  'build/cart-bundle.txt': 'ignored\n',
  'src/cart.txt': 'one\ntwo\nthree\nfour\n',
  'src/notes.txt': 'notes\n',
  'wide.txt': Buffer.from('\uFEFFgrüße\r\n', 'utf16le'),
  'big.txt': 'a long line\n'.repeat(10_000),
  'data.bin': Buffer.from([1, 0, 0, 2, 0, 3]),
  'dot.png': Buffer.from(PIXEL, 'base64'),
};

describe('context for a message', () => {
  const editor = useEditor({ files: FILES, git: true });
  let chat;

  const chips = () => chat.frame.locator('.composer .chip').allInnerTexts();
  const hasChips = (...wanted) =>
    until(`the chips ${wanted.join()}`, async () => (assert.deepEqual(await chips(), wanted), true));
  const option = (text) => chat.frame.locator('.completions [role=option]', { hasText: text }).first();
  const idle = () => chat.frame.locator('main[data-status="idle"]').waitFor();

  const hasFocus = () =>
    until('the focus', () => chat.box.evaluate((box) => document.hasFocus() && document.activeElement === box));

  async function mention(query, text) {
    await chat.box.fill(`@${query}`);
    await option(text).click();
  }

  /** The blocks that follow the message's own text. */
  async function sent() {
    const turns = editor.agent.prompts().length;
    await chat.send('Look');
    const { prompt } = await until('the prompt', () => editor.agent.received('session/prompt')[turns]);
    await hasChips();
    await idle();
    return prompt.slice(1);
  }

  const select = (file, ...range) =>
    editor.evaluate(
      async (vscode, [name, numbers]) => {
        const shown = await vscode.window.showTextDocument(vscode.Uri.file(name));
        shown.selection = new vscode.Selection(...numbers);
      },
      [path.join(editor.folder, file), range],
    );

  before(async () => {
    await editor.command('Parley: Open Chat');
    chat = await editor.chat();
  });

  it('completes files and folders, leaves out ignored ones, and notices new ones', async () => {
    await chat.box.fill('@cart');
    await option('cart.txt').waitFor();
    assert.equal(await option('bundle').count(), 0);
    await chat.box.press('Enter');
    await mention('sr', 'src/');
    writeFiles(editor.folder, { 'src/fresh.txt': 'new\n' });
    await until('the new file', async () => {
      await chat.box.fill('');
      await chat.box.fill('@frsh');
      await option('fresh.txt').waitFor({ timeout: 1000 });
      return true;
    });
    await hasChips('cart.txt', 'src/');
    const [file, folder] = await sent();
    assert.equal(file.resource.text, FILES['src/cart.txt']);
    assert.equal(fileURLToPath(folder.uri), path.join(editor.folder, 'src'));
  });

  it('decodes text, embeds pictures, and links big and binary files', async () => {
    for (const name of ['wide.txt', 'dot.png', 'big.txt', 'data.bin']) await mention(name, name);
    await hasChips('wide.txt', 'dot.png', 'big.txt', 'data.bin');
    const [wide, image, ...links] = await sent();
    assert.equal(wide.resource.text, 'grüße\r\n');
    assert.deepEqual(image, { type: 'image', mimeType: 'image/png', data: PIXEL });
    assert.deepEqual(
      links.map(({ type, name }) => [type, name]),
      [
        ['resource_link', 'big.txt'],
        ['resource_link', 'data.bin'],
      ],
    );
  });

  it('completes symbols, problems and the diff', async () => {
    await editor.evaluate(
      (vscode, file) => {
        const uri = vscode.Uri.file(file);
        const name = new vscode.Range(1, 0, 1, 3);
        const { Function: kind } = vscode.SymbolKind;
        vscode.languages.registerWorkspaceSymbolProvider({
          provideWorkspaceSymbols: () => [
            new vscode.SymbolInformation('addUp', kind, '', new vscode.Location(uri, name)),
          ],
        });
        vscode.languages.registerDocumentSymbolProvider('plaintext', {
          provideDocumentSymbols: () => [
            new vscode.DocumentSymbol('addUp', '', kind, new vscode.Range(1, 0, 2, 5), name),
          ],
        });
        vscode.languages.createDiagnosticCollection().set(uri, [new vscode.Diagnostic(name, 'Two is odd')]);
      },
      path.join(editor.folder, 'src/cart.txt'),
    );
    await mention('addu', 'addUp');
    await hasChips('addUp');
    await mention('prob', 'problems');
    await mention('diff', 'Uncommitted');
    // The message is sent at once, and has to wait for the diff.
    const [symbol, problems, diff] = await sent();
    assert.equal(symbol.resource.text, 'two\nthree\n');
    assert.match(problems.text, /cart\.txt:2:1 error: Two is odd/);
    assert.match(diff.text, /\+\+\+ b\/src\/fresh\.txt\n@@.*\n\+new/);
  });

  it('offers the selection until it is removed, and never a secret one', async () => {
    await select('src/cart.txt', 1, 0, 3, 0);
    await hasChips('cart.txt:2-3');
    await chat.frame.getByRole('button', { name: 'Remove cart.txt:2-3' }).click();
    await hasChips();
    await select('src/cart.txt', 1, 0, 3, 0);
    assert.deepEqual(await sent(), []);
    await select('src/cart.txt', 0, 0, 0, 3);
    await hasChips('cart.txt:1');
    await select('.env', 0, 0, 1, 0);
    await hasChips();
    await select('src/cart.txt', 3, 0, 3, 4);
    await hasChips('cart.txt:4');
    const [{ resource }] = await sent();
    assert.deepEqual([resource.text, new URL(resource.uri).hash], ['four', '#L4-L4']);
  });

  it('adds a file by key, and sends its unsaved text as it is by then', async () => {
    await select('src/notes.txt', 0, 0, 0, 0);
    await editor.page.keyboard.press(process.platform === 'darwin' ? 'Control+Meta+k' : 'Shift+Alt+k');
    await hasChips('notes.txt');
    await hasFocus();
    await editor.evaluate((vscode) =>
      vscode.window.activeTextEditor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'unsaved ')),
    );
    assert.equal((await sent())[0].resource.text, 'unsaved notes\n');
  });

  it('takes pasted and dropped files', async () => {
    await chat.box.evaluate(
      (box, [pixel, uri]) => {
        const clipboardData = new DataTransfer();
        const bytes = Uint8Array.from(atob(pixel), (letter) => letter.charCodeAt(0));
        clipboardData.items.add(new File([bytes], 'image.png', { type: 'image/png' }));
        clipboardData.items.add(new File([new Uint8Array([1, 0, 0, 2])], 'a:b.zip'));
        box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
        const dataTransfer = new DataTransfer();
        dataTransfer.setData('text/uri-list', uri);
        box.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
      },
      [PIXEL, `vscode-remote://window${new URL(`file://${editor.folder}/wide.txt`).pathname}`],
    );
    await until('three chips', async () => (await chips()).length === 3);
    const blocks = Object.fromEntries((await sent()).map((block) => [block.type, block]));
    assert.equal(blocks.image.data, PIXEL);
    assert.equal(blocks.resource.resource.text, 'grüße\r\n');
    assert.deepEqual([...fs.readFileSync(fileURLToPath(blocks.resource_link.uri))], [1, 0, 0, 2]);
  });

  it('follows the agent without taking the focus, and inserts its code at the cursor', async () => {
    const active = () =>
      editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.fileName.split(/[\\/]/).pop());
    const locations = [{ path: '$cwd/big.txt', line: 5000 }];
    editor.agent.script([
      { update: { sessionUpdate: 'tool_call', toolCallId: 'read', title: 'Read', kind: 'read', locations } },
      { say: '```sh\necho ${HOME} $1\n```' },
    ]);
    await chat.frame.getByRole('button', { name: 'Follow the Agent' }).click();
    await chat.send('Read it');
    await editor.page.locator('.line-numbers', { hasText: /^5000$/ }).waitFor();
    assert.equal(await active(), 'big.txt');
    assert.ok(await chat.box.evaluate((box) => document.hasFocus() && document.activeElement === box));
    await editor.page.locator('.editor-instance .view-lines').click();
    await chat.frame.locator('[aria-label="Follow the Agent"][aria-pressed="false"]').waitFor();

    await select('src/notes.txt', 1, 0, 1, 0);
    await chat.frame.locator('.code-block').last().hover();
    await chat.frame.getByRole('button', { name: 'Insert at Cursor' }).last().click();
    await until('the code', async () => {
      await editor.execute('workbench.action.files.saveAll');
      return readText(editor.folder, 'src/notes.txt').startsWith('unsaved notes\necho ${HOME} $1');
    });
  });

  it('adds from the menus of the terminal and the explorer', async () => {
    const choose = async (target, title) => {
      await target.click({ button: 'right' });
      const item = editor.page.getByRole('menuitem', { name: title });
      await item.hover();
      await editor.page.keyboard.press('Enter');
    };
    await editor.set({ 'terminal.integrated.rightClickBehavior': 'default' });
    await editor.evaluate(async (vscode) => {
      const { window } = vscode;
      const ready = new Promise((resolve) => window.onDidChangeTerminalShellIntegration(resolve));
      const started = new Promise((resolve) => window.onDidStartTerminalShellExecution(resolve));
      window.createTerminal({ shellPath: 'bash' }).show();
      // The editor can lose the output of a command that is over at once.
      (await ready).shellIntegration.executeCommand('cat');
      const { terminal, execution } = await started;
      const output = execution.read();
      terminal.sendText('built 42');
      let seen = '';
      for await (const data of output) if ((seen += data).includes('built 42')) break;
    });
    await choose(editor.page.locator('.terminal-wrapper.active .xterm-screen'), 'Add to Chat');
    await hasChips('cat');
    await hasFocus();
    await editor.page.locator('.terminal-wrapper.active .xterm-screen').click();
    await editor.execute('workbench.action.quickOpen', '>Parley: Add');
    await editor.quickInput.getByText('Add Skills').waitFor();
    assert.equal(await editor.quickInput.getByText('Terminal Selection').count(), 0);
    await editor.page.keyboard.press('Escape');
    await editor.page.locator('.terminal-wrapper.active .xterm-screen').click();
    await editor.execute('workbench.action.terminal.selectAll');
    await editor.command('Parley: Add Terminal Selection to Chat');
    await hasChips('cat', 'Terminal selection');
    // Here it shows with or without a selection, as Copy does: the editor's key for one is stale after Select All.
    await choose(editor.page.locator('.terminal-wrapper.active .xterm-screen'), 'Add Terminal Selection to Chat');
    await hasChips('cat', 'Terminal selection', 'Terminal selection');
    await editor.execute('workbench.view.explorer');
    await choose(editor.page.getByRole('treeitem', { name: 'wide.txt' }), 'Add to Chat');
    chat = await editor.chat();
    await hasChips('cat', 'Terminal selection', 'Terminal selection', 'wide.txt');
    for (const { text } of (await sent()).slice(0, 2)) assert.match(text, /built 42/);
  });

  it('attaches the terminal’s commands for a typed @terminal', async () => {
    await chat.box.pressSequentially('@terminal');
    await option('Recent commands').waitFor();
    await chat.box.press('Enter');
    await hasChips('cat');
    assert.match((await sent())[0].text, /still running[^]*\$ cat\n[^]*built 42/);
  });

  it('sends a file as it is on disk by then', async () => {
    await mention('fresh', 'fresh.txt');
    await hasChips('fresh.txt');
    writeFiles(editor.folder, { 'src/fresh.txt': 'newer\n' });
    assert.equal((await sent())[0].resource.text, 'newer\n');
  });

  it('offers every workspace folder, and says what the agent cannot take', async () => {
    const other = tempFolder({ 'lib/cart.txt': 'other\n' });
    editor.agent.behave({
      capabilities: { promptCapabilities: {}, sessionCapabilities: { additionalDirectories: {} } },
    });
    await openWithSecondFolder(editor, other, 'shop');
    await editor.command('Parley: Open Chat');
    chat = await editor.chat();
    await chat.box.fill('@cart');
    await option('project/src').waitFor();
    await option('shop/lib').click();
    await chat.frame.getByRole('button', { name: 'Add Context' }).click();
    await editor.quickInput.locator('input').first().fill('dot');
    await editor.pick('dot.png');
    await chat.waitFor('Fake cannot take images');
    await chat.frame.getByRole('button', { name: 'Remove dot.png' }).click();
    assert.match((await sent())[0].text, /lib.cart\.txt\):\n```\nother/);
    assert.deepEqual(editor.agent.received('session/new').at(-1).additionalDirectories, [other]);
  });
});
