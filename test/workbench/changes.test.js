import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

const CART = `export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  console.log(sum);
  return sum;
}

export const currency = 'EUR';
`;
const FIXED = ['item.price;', 'item.price * item.count;'];
const QUIET = ['  console.log(sum);\n', ''];
const TYPED = ["'EUR'", "'CHF'"];
const cartWith = (...edits) => edits.reduce((text, edit) => text.replace(...edit), CART);

describe('seeing and undoing changes', () => {
  const editor = useEditor({
    files: { 'cart.js': CART, 'old.txt': 'old\n' },
    git: true,
    settings: { 'files.autoSave': 'off' },
  });
  let chat;

  const untilFile = (path, text) =>
    until(`${path} to be as expected`, () => (assert.equal(readText(editor.folder, path), text), true));
  const lens = (title) => editor.page.locator('.editor-instance .codelens-decoration a', { hasText: title });
  const untilLenses = (count) => until(`${count} hunks`, async () => (await lens('Undo').count()) === count);
  const card = () => chat.frame.locator('.changes').last();
  const type = ([from, to], save) =>
    editor.evaluate(
      async (vscode, edit) => {
        const document = vscode.workspace.textDocuments.find(
          ({ uri }) => uri.scheme === 'file' && uri.path.endsWith('cart.js'),
        );
        const at = document.getText().indexOf(edit.from);
        const change = new vscode.WorkspaceEdit();
        change.replace(
          document.uri,
          new vscode.Range(document.positionAt(at), document.positionAt(at + edit.from.length)),
          edit.to,
        );
        await vscode.workspace.applyEdit(change);
        if (edit.save) await document.save();
      },
      { from, to, save },
    );

  it('lists what the agent changed, but not what the user typed meanwhile', async () => {
    await editor.openFile('cart.js');
    editor.agent.script([
      { write: 'cart.js', content: cartWith(FIXED, QUIET) },
      { delete: 'old.txt' },
      { request: 'fs/write_text_file', params: { path: '$cwd/new.txt', content: 'new\n' } },
      { say: 'The total now counts each item.' },
      { wait: 'typed' },
    ]);
    await editor.command('Parley: Open Chat');
    chat = await editor.chat();
    await chat.send('Fix the total');
    await editor.page.locator('.view-line', { hasText: 'item.count' }).waitFor();
    await type(TYPED, true);
    editor.agent.release('typed');
    await chat.waitFor('3 files changed');
    assert.match(await card().locator('.changed-file', { hasText: 'cart.js' }).innerText(), /\+1\s*.2/);
    await untilLenses(2);
  });

  it('undoes and keeps by hunk in the editor, and all of it survives a reload', async () => {
    await lens('Undo').nth(1).click();
    await untilFile('cart.js', cartWith(FIXED, TYPED));
    await untilLenses(1);
    await editor.reload();
    chat = await editor.chat();
    await untilLenses(1);
    await lens('Keep').click();
    await untilLenses(0);
    await card().locator('.changed-file[data-state=kept]', { hasText: 'cart.js' }).waitFor();
  });

  it('undoes the last turn around unsaved text, and redoes it', async () => {
    const unsaved = ['let sum', 'var sum'];
    await type(unsaved, false);
    await editor.command('Parley: Undo Last Turn');
    await untilFile('cart.js', cartWith(TYPED, unsaved));
    assert.deepEqual([readText(editor.folder, 'old.txt'), readText(editor.folder, 'new.txt')], ['old\n', undefined]);
    await editor.answer('Undid', 'Redo');
    await untilFile('cart.js', cartWith(TYPED, unsaved, FIXED));
    await untilFile('new.txt', 'new\n');
  });

  it('asks about an overlap when restoring to before a message', async () => {
    await editor.page.locator('.view-line', { hasText: 'item.count' }).waitFor();
    await type(['item.count', 'item.quantity'], true);
    await chat.frame.getByText('Fix the total').last().hover();
    await chat.frame.getByRole('button', { name: 'Restore Files to Before This Message' }).click();
    await editor.page.getByText('would replace other edits').waitFor();
    await editor.dialog('Undo Anyway');
    await untilFile('old.txt', 'old\n');
    assert.match(readText(editor.folder, 'cart.js'), /var sum[^]*item\.price;/);
    await card().getByRole('button', { name: 'Redo', exact: true }).click();
    await until('the user’s edit to be back', () => readText(editor.folder, 'cart.js').includes('item.quantity'));
  });

  it('shows the turn in the multi-diff editor', async () => {
    await editor.command('Parley: Show Changes');
    const diff = editor.page.locator('.multiDiffEditor');
    for (const text of ['cart.js', 'new.txt', 'old.txt', 'console']) await diff.getByText(text).first().waitFor();
  });

  it('undoes one file from the editor, in its own encoding', async () => {
    const legacy = (text) => Buffer.from(`\ufeff${text}\r\nend\r\n`, 'utf16le');
    writeFiles(editor.folder, { 'wide.txt': legacy('café'), 'marked.txt': '\ufeffone\r\ntwo\r\n' });
    const write = (path, content) => ({ request: 'fs/write_text_file', params: { path: `$cwd/${path}`, content } });
    editor.agent.script([write('wide.txt', 'thé\nend\n'), write('marked.txt', 'one\n2\n')]);
    await chat.send('Reword');
    await chat.waitFor('2 files changed');
    assert.equal(readText(editor.folder, 'marked.txt'), '\ufeffone\r\n2\r\n');
    await editor.openFile('marked.txt');
    await lens('+1 −1').waitFor();
    await editor.command('Parley: Undo Changes in File');
    await untilFile('marked.txt', '\ufeffone\r\ntwo\r\n');
    await card().getByRole('button', { name: 'Undo wide.txt' }).click();
    await until('the old bytes', () => readFileSync(join(editor.folder, 'wide.txt')).equals(legacy('café')));
  });
});
