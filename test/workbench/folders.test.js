import assert from 'node:assert/strict';
import path from 'node:path';
import { gitRepository, readText, tempFolder, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { verdictOn } from '../support/verdict.js';
import { useEditor } from '../support/workbench.js';
import { openWithSecondFolder } from '../support/workbench/workspace.js';

describe('a workspace of several folders', () => {
  const editor = useEditor({
    git: true,
    files: { 'a.txt': 'first\n' },
    settings: { 'terminal.integrated.gpuAcceleration': 'off' },
  });
  let second;
  const inBoth = (text) => [editor.folder, second].map((dir) => ({ write: path.join(dir, 'a.txt'), content: text }));
  const texts = () => [editor.folder, second].map((dir) => readText(dir, 'a.txt'));
  const untilRestored = () => until('the undo', () => texts().join() === 'first\n,second\n');

  before(async () => {
    second = gitRepository({ 'a.txt': 'second\n', 'there.txt': '' });
    await openWithSecondFolder(editor, second, 'second');
    await editor.page.getByRole('treeitem', { name: 'there.txt' }).click();
    await editor.statusBar('Plain Text').waitFor();
  });
  beforeEach(() => editor.execute('notifications.clearAll'));

  /** Runs the task that Parley offers for each of these folders, all at once, and gives their exit codes. */
  const reviewTasks = (...folders) =>
    editor.evaluate(async (vscode, wanted) => {
      const offered = await vscode.tasks.fetchTasks({ type: 'parley' });
      const codes = [];
      const { promise, resolve } = Promise.withResolvers();
      const listener = vscode.tasks.onDidEndTaskProcess(({ exitCode }) => {
        if (codes.push(exitCode) === wanted.length) resolve(codes);
      });
      for (const folder of wanted)
        await vscode.tasks.executeTask(offered.find(({ scope }) => scope.uri.fsPath === folder));
      return promise.finally(() => listener.dispose());
    }, folders);

  it('runs a task in its own folder, though each folder has the same one', async () => {
    writeFiles(editor.folder, { 'a.txt': 'faulty\n' });
    editor.agent.script([{ say: verdictOn('a.txt', ['high', 'Wrong']) }]);
    assert.deepEqual(await reviewTasks(editor.folder), [1]);
    assert.deepEqual(await reviewTasks(second), [0]);
    writeFiles(editor.folder, { 'a.txt': 'first\n' });
    await editor.execute('workbench.action.closePanel');
  });

  it('undoes in every folder what a script’s prompt changed', async () => {
    editor.agent.script(inBoth('script\n'));
    await editor.execute('parley.run', { prompt: 'Both' });
    assert.deepEqual(texts(), ['script\n', 'script\n']);
    await editor.execute('parley.undoLastTurn');
    await untilRestored();
  });

  it('rescues in the folder of the file that a transcript hides, names it, and tells namesakes apart', async () => {
    assert.equal(await editor.evaluate((vscode) => vscode.window.activeTextEditor), undefined);
    editor.agent.script(inBoth('rescued\n'));
    await editor.command('Parley: Rescue');
    await editor.quickInput.getByText(`Rescue · ${path.basename(second)} · Fake`).waitFor();
    await editor.input('Both');
    await editor.notification(`Both · ${path.basename(second)} — 2 files changed`).waitFor();
    await editor.screenshot('rescue-in-two-folders');
    assert.equal(editor.agent.received('session/new').at(-1).cwd, second);
    await editor.execute('parley.undoLastTurn');
    await untilRestored();
  });

  it('takes checkpoints of a folder that was added while the chat was open', async () => {
    await editor.execute('parley.openChat');
    const chat = await editor.chat();
    const third = tempFolder();
    editor.agent.script([{ wait: 'added' }]);
    editor.agent.script([{ write: path.join(third, 'new.txt'), content: 'x' }]);
    const turns = editor.agent.prompts().length;
    await chat.send('Wait');
    await until('the prompt', () => editor.agent.prompts().length > turns);
    await chat.send('Queued');
    await editor.evaluate(
      (vscode, folder) =>
        new Promise((resolve) => {
          vscode.workspace.onDidChangeWorkspaceFolders(() => resolve());
          vscode.workspace.updateWorkspaceFolders(2, 0, { uri: vscode.Uri.file(folder) });
        }),
      third,
    );
    editor.agent.release('added');
    await chat.waitFor('new.txt');
    await editor.execute('parley.undoLastTurn');
    await until('the undo', () => readText(third, 'new.txt') === undefined);
  });
});
