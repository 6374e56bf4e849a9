import assert from 'node:assert/strict';
import path from 'node:path';
import { readText, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { verdictOn } from '../support/verdict.js';
import { useEditor } from '../support/workbench.js';

const lines = (changes = {}) => Array.from({ length: 9 }, (_, n) => `${changes[n] ?? n}\n`).join('');

describe('working beside an agent', () => {
  const editor = useEditor({
    git: true,
    files: { 'a.txt': lines(), 'b.txt': lines(), 'c.txt': lines() },
    settings: { 'editor.quickSuggestions': { other: false } },
  });
  let chat;
  let turns = 0;

  /** Gives the function that lets the agent go on with `rest`, and waits for the turn's end. */
  async function startTurn(steps, rest = []) {
    const name = `Turn ${++turns}`;
    editor.agent.script([...steps, { say: `${name} waits.` }, { wait: name }, ...rest, { say: ` ${name} ends.` }]);
    await chat.send(name);
    await chat.waitFor(`${name} waits.`);
    return async () => {
      editor.agent.release(name);
      await chat.waitFor(`${name} ends.`);
      await chat.frame.locator('main[data-status="idle"]').waitFor();
    };
  }
  const rename = (...names) =>
    editor.evaluate(
      (vscode, [from, to]) => {
        const edit = new vscode.WorkspaceEdit();
        edit.renameFile(vscode.Uri.file(from), vscode.Uri.file(to));
        return vscode.workspace.applyEdit(edit);
      },
      names.map((name) => path.join(editor.folder, name)),
    );

  before(async () => {
    await editor.execute('parley.openChat');
    chat = await editor.chat();
  });
  beforeEach(() => editor.execute('notifications.clearAll'));

  it('loses no key that is pressed while the agent writes the same file, and undoes none', async () => {
    const params = { path: '$cwd/a.txt' };
    const writes = ['one', 'two', 'three', 'four'].map((word) => ({
      request: 'fs/write_text_file',
      params: { ...params, content: lines({ 1: word }) },
    }));
    const finish = await startTurn([{ request: 'fs/read_text_file', params }], writes);
    await editor.evaluate(
      async (vscode, file) => {
        await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(6, 1, 6, 1) });
      },
      path.join(editor.folder, 'a.txt'),
    );
    await editor.statusBar('Ln 7').waitFor();
    let [typed, isOver] = ['', false];
    const turn = finish().finally(() => (isOver = true));
    const typesOn = () => !isOver;
    while (typesOn()) {
      await editor.page.keyboard.type('x', { delay: 60 });
      typed += 'x';
    }
    await turn;
    assert.deepEqual(
      editor.agent.answers('fs/write_text_file').flatMap(({ error }) => error ?? []),
      [],
    );
    await editor.page.keyboard.press('ControlOrMeta+s');
    await until('every key', () => readText(editor.folder, 'a.txt') === lines({ 1: 'four', 6: `6${typed}` }));
    await editor.execute('parley.undoLastTurn');
    assert.equal(readText(editor.folder, 'a.txt'), lines({ 6: `6${typed}` }));
  });

  it('says that a renamed file is out of an undo’s reach, and goes past a turn that was skipped', async () => {
    await (
      await startTurn([{ write: 'new.txt', content: 'new\n' }])
    )();
    await (
      await startTurn([{ write: 'b.txt', content: lines({ 1: 'agent' }) }])
    )();
    await rename('b.txt', 'b2.txt');
    await rename('new.txt', 'new2.txt');
    const reason = editor.page.getByText('b.txt: it has been moved or deleted since').waitFor();
    await Promise.all([editor.execute('parley.undoLastTurn'), reason.then(() => editor.dialog('Skip This File'))]);
    await editor.notification('Skipped b.txt.').waitFor();
    await editor.execute('parley.undoLastTurn');
    await editor.notification('Found nothing to undo in new.txt.').waitFor();
  });

  it('ends background work and takes back what it wrote, in place of the turn before', async () => {
    await (
      await startTurn([{ write: 'good.txt', content: 'x' }])
    )();
    const update = {
      sessionUpdate: 'tool_call',
      toolCallId: 'build',
      title: 'Build',
      kind: 'execute',
      status: 'in_progress',
    };
    await (
      await startTurn([{ update }], [{ after: [{ wait: 'later' }, { write: 'late.txt', content: 'x' }] }])
    )();
    editor.agent.release('later');
    await until('the write', () => readText(editor.folder, 'late.txt'));
    await Promise.all([editor.execute('parley.undoLastTurn'), editor.dialog('Undo Anyway')]);
    assert.deepEqual([readText(editor.folder, 'late.txt'), readText(editor.folder, 'good.txt')], [undefined, 'x']);
  });

  it('keeps a message that is half edited while another view is in front', async () => {
    await chat.frame.getByRole('button', { name: 'Edit and Run Again' }).last().press('Enter');
    await chat.frame.getByLabel('Edited message').fill('Reworded');
    await editor.execute('workbench.view.explorer');
    await until('the page to go', () => chat.frame.isDetached());
    await editor.execute('parley.openChat');
    chat = await editor.chat();
    assert.equal(await chat.frame.getByLabel('Edited message').inputValue(), 'Reworded');
    await chat.frame.getByLabel('Edited message').press('Escape');
  });

  it('does not list a chat that is exported during a turn', async () => {
    const finish = await startTurn([{ write: 'made.txt', content: 'x' }]);
    void editor.execute('parley.exportChat');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await until('the export', () => readText(editor.folder, 'turn-1.md')?.includes('Turn 1'));
    await finish();
    await editor.execute('parley.undoLastTurn');
    await editor.notification(/Undid .* in made\.txt/).waitFor();
  });

  it('puts a finding on a file that was renamed during its review', async () => {
    writeFiles(editor.folder, { 'c.txt': lines({ 0: 'faulty' }) });
    const asked = editor.agent.prompts().length;
    editor.agent.script([{ wait: 'renamed' }, { say: verdictOn('c.txt', ['high', 'Wrong']) }]);
    const review = editor.execute('parley.reviewWorkingTree');
    await until('the prompt', () => editor.agent.prompts().length > asked);
    await rename('c.txt', 'c2.txt');
    editor.agent.release('renamed');
    await review;
    const files = () => editor.evaluate((vscode) => vscode.languages.getDiagnostics().map(([uri]) => uri.fsPath));
    await until('the finding', async () => (await files()).includes(path.join(editor.folder, 'c2.txt')));
  });

  it('undoes a background rescue that was applied only in part', async () => {
    writeFiles(editor.folder, { 'd.txt': 'd\n', 'e.txt': 'e\n' });
    editor.agent.script(['d.txt', 'e.txt'].map((write) => ({ write, content: 'rescued\n' })));
    const { id } = await editor.execute('parley.rescueInBackground', { problem: 'Both', context: false });
    writeFiles(editor.folder, { 'e.txt': null });
    await Promise.all([editor.execute('parley.applyRescue', id), editor.dialog('Skip This File')]);
    assert.equal(readText(editor.folder, 'd.txt'), 'rescued\n');
    await editor.execute('parley.undoRescue', id);
    assert.equal(readText(editor.folder, 'd.txt'), 'd\n');
  });
});
