import assert from 'node:assert/strict';
import { readText, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { verdictOn } from '../support/verdict.js';
import { useEditor } from '../support/workbench.js';

const EDIT = { title: 'Edit a.txt', kind: 'edit', locations: [{ path: 'a.txt' }] };
const edits = (content) => [{ permission: EDIT, allowed: [{ write: 'a.txt', content }] }, { say: 'Edited.' }];
const tasks = [
  {
    type: 'parley',
    label: 'write',
    agent: 'fake',
    prompt: 'Edit ${workspaceFolderBasename}',
    permissions: 'allow_once',
    output: 'verbose',
  },
  { type: 'parley', label: 'gate', review: { focus: 'sums' }, failOn: 'high' },
  { type: 'parley', label: 'misspelt', prompt: 'Edit', cpoy: true },
  { type: 'shell', label: 'ship', command: 'echo shipped > shipped.txt', dependsOn: 'gate', problemMatcher: [] },
  { type: 'shell', label: 'with input', command: 'echo ${input:rescue}', problemMatcher: [] },
];
const args = { problem: 'Hi', check: 'echo ran > ran.txt' };
const inputs = [{ id: 'rescue', type: 'command', command: 'parley.rescue', args }];

describe('teammates and tasks', () => {
  const editor = useEditor({
    git: true,
    files: { 'a.txt': 'one\n', '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks, inputs }) },
    settings: {
      'parley.defaultAgent': 'claude',
      'parley.review.agent': 'fake',
      'parley.teammates': ['fake'],
      'terminal.integrated.gpuAcceleration': 'off',
    },
  });
  const inTerminal = (text) => editor.page.locator('.xterm-rows:visible', { hasText: text }).waitFor();
  /** Runs a task, and gives the exit code of the task named `last`. */
  const exitCode = (label, last = label) =>
    editor.evaluate(
      (vscode, [first, wanted]) =>
        new Promise((resolve) => {
          vscode.tasks.onDidEndTaskProcess((end) => end.execution.task.name === wanted && resolve(end.exitCode));
          void vscode.commands.executeCommand('workbench.action.tasks.runTask', first);
        }),
      [label, last],
    );

  it("a chat's agent has a teammate rescue it, and the review loop checks the turn", async () => {
    await editor.set({ 'parley.reviewLoop.agent': 'fake', 'parley.reviewLoop.rounds': 1 });
    const rescue = { mcp: 'parley', tool: 'rescue', input: { problem: 'The count is off', model: 'huge' } };
    const script = editor.model.script('claude');
    script.add(rescue, { say: 'The teammate has mended it.' }, { say: 'The finding is mistaken.' });
    editor.agent.script(edits('two\n'));
    editor.agent.script([{ say: verdictOn('a.txt', ['high', 'Still off']) }]);
    await editor.command('Parley: Open Chat');
    const chat = await editor.chat();
    await chat.send('Get help');

    for (const subject of ['parley: rescue', 'work in your files', 'Edit a.txt']) {
      await until(`a request about ${subject}`, async () => {
        void editor.execute('parley.answerPendingRequest');
        await editor.quickInput.getByText(subject).waitFor({ timeout: 1000 });
        return true;
      });
      await editor.quickInput.locator('.label-name:visible', { hasText: /^\s*(Allow|Yes)\s*$/ }).click();
    }
    const shown = await chat.waitFor('The finding is mistaken.');
    assert.match(shown, /"huge" is not in the allowedModels[^]*Rescue: The count is off[^]*Review: Changes by Claude/);
    assert.match(script.requests.at(-1).text, /1 file changed[^]*Still off/);
    assert.equal(readText(editor.folder, 'a.txt'), 'two\n');
  });

  it('a task that approves needs consent, once', async () => {
    const launches = editor.agent.launches().length;
    const refused = exitCode('write');
    await editor.page.getByText('Allow the task "write"').waitFor();
    await editor.dialog('Cancel');
    assert.deepEqual([await refused, editor.agent.launches().length], [2, launches]);

    editor.agent.script(edits('three\n'));
    assert.equal((await Promise.all([exitCode('write'), editor.dialog('Allow')]))[0], 0);
    await inTerminal('[permission] Edit a.txt: Allow (script)');
    assert.equal(readText(editor.folder, 'a.txt'), 'three\n');
    assert.doesNotMatch(editor.agent.prompts().at(-1), /\$\{/);
    assert.equal(await exitCode('write'), 0);
  });

  it('a misspelt option is refused by name', async () => {
    assert.equal(await exitCode('misspelt'), 2);
    await inTerminal('"cpoy"');
  });

  it('a review gates another task', async () => {
    editor.agent.script([{ say: verdictOn('a.txt', ['critical', 'Loses data']) }]);
    assert.equal(await exitCode('ship', 'gate'), 1);
    await inTerminal('1 finding of severity high or above');
    assert.equal(readText(editor.folder, 'shipped.txt'), undefined);
    writeFiles(editor.folder, { 'a.txt': 'mended\n' });
    editor.agent.script([{ say: verdictOn('a.txt') }]);
    assert.equal(await exitCode('ship'), 0);
    await until('the shipment', () => readText(editor.folder, 'shipped.txt'));
  });

  it('a command that approves needs consent too', async () => {
    const launches = editor.agent.launches().length;
    for (const [id, given] of Object.entries({ 'parley.run': { prompt: 'Hi' }, 'parley.rescue': { problem: 'Hi' } }))
      await Promise.all([editor.execute(id, { ...given, permissions: 'allow_always' }), editor.dialog('Cancel')]);
    assert.equal(editor.agent.launches().length, launches);
  });

  it('and so does a check that a task’s input hands to a rescue', async () => {
    const launches = editor.agent.launches().length;
    void editor.execute('workbench.action.tasks.runTask', 'with input').catch(() => {});
    await editor.page.getByText('Check command: echo ran > ran.txt').waitFor();
    await editor.dialog('Cancel');
    await editor.notification('Nothing was started').first().waitFor();
    assert.deepEqual([editor.agent.launches().length, readText(editor.folder, 'ran.txt')], [launches, undefined]);
  });
});
