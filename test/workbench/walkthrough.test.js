import assert from 'node:assert/strict';
import { readText, root } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';

describe('the walkthrough', () => {
  const editor = useEditor({ files: { 'a.txt': 'one\n' }, git: true });
  const open = async () => {
    await editor.command('Welcome: Open Walkthrough');
    await editor.pick('Get Started with Parley');
    await editor.page.locator('.getting-started-step', { hasText: 'Have another agent check' }).waitFor();
  };

  it('shows its pictures, and links only to commands that exist', async () => {
    await open();
    const fills = await until('a picture', async () => {
      for (const frame of editor.page.frames()) {
        const shapes = frame.locator('svg.parley :is(rect, text)');
        const found = await shapes.evaluateAll((all) => all.map((shape) => getComputedStyle(shape).fill));
        if (found.length > 0) return found;
      }
    });
    // The page allows no style sheet in a picture, and draws in black whatever relied on one.
    assert.ok(!fills.includes('rgb(0, 0, 0)'));
    const { steps } = JSON.parse(readText(root, 'package.json')).contributes.walkthroughs[0];
    const commands = await editor.evaluate((vscode) => vscode.commands.getCommands());
    for (const [, id] of JSON.stringify(steps).matchAll(/command:([\w.]+)/gi)) assert.ok(commands.includes(id), id);
  });

  it('ticks what was done, and not what was cancelled or had nothing to do', async () => {
    await editor.command('Parley: Set Up Vertex AI');
    await editor.quickInput.getByText('Vertex').first().waitFor();
    await editor.page.keyboard.press('Escape');
    await editor.execute('parley.importAgents');
    await editor.execute('parley.reviewWorkingTree');
    editor.agent.script([{ write: 'a.txt', content: 'two\n' }, { say: 'Written' }]);
    await editor.execute('parley.openChat');
    const chat = await editor.chat();
    await chat.send('Go');
    await chat.waitFor('1 file');
    await editor.execute('parley.showChanges');
    await open();
    const ticked = () =>
      editor.page
        .locator('.getting-started-step', { has: editor.page.locator('.codicon.complete') })
        .evaluateAll((steps) => steps.map((step) => step.dataset.stepId.split('#').at(-1)));
    await until('the tick', async () => (await ticked()).includes('changes'));
    assert.deepEqual(await ticked(), ['chat', 'changes']);
  });
});
