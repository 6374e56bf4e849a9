import assert from 'node:assert/strict';
import { BUG, CART, createSample, demoSettings, FIX } from '../demo/sample.js';
import { readText } from '../support/folders.js';
import { useEditor } from '../support/workbench.js';

describe('the demo', () => {
  const editor = useEditor(() => ({ folder: createSample(), settings: demoSettings() }));

  it('finds the uncommitted bug in a review', async () => {
    const report = await editor.execute('parley.reviewWorkingTree', { cwd: editor.folder });
    assert.equal(report.verdict, 'needs-attention');
    assert.deepEqual(
      report.findings.map(({ location }) => [location.file, location.line]),
      [[CART, 10]],
    );
  });

  it('edits the sample only once that is allowed, and its checks then pass', async () => {
    await editor.command('Parley: Open Chat');
    const chat = await editor.chat();
    await chat.send('Fix the failing check');
    await chat.frame.locator('main[data-status=waiting]').waitFor();
    assert.ok(readText(editor.folder, CART).includes(BUG));

    await editor.command('Parley: Answer Pending Request');
    await editor.pick('Allow');
    await chat.waitFor('brings the bug back');
    assert.ok(readText(editor.folder, CART).includes(FIX));
    await chat.frame
      .locator('.tool[data-status=completed]', { hasText: 'node check.js' })
      .getByRole('button')
      .first()
      .click();
    await chat.waitFor('pass a coupon takes 10% off');
  });
});
