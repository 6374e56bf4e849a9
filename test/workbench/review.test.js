import assert from 'node:assert/strict';
import { commitFiles, git, readText, tempFolder, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { useEditor } from '../support/workbench.js';
import { block, claim, reply } from '../unit/review/samples.js';

const CART = `export function total(items, coupon) {
  let sum = 0;
  for (let i = 0; i <= items.length; i++) {
    sum += items[i].price * items[i].count;
  }
  if (coupon) sum -= coupon.amount;
  return Math.round(sum);
}
`;
const MENDED = '  for (let i = 0; i < items.length; i++) {';
const LOOP = claim({
  line: 3,
  endLine: 3,
  suggestion: MENDED,
  body: 'On the last turn `items[i]` is `undefined`, so `total` throws for **every** cart.',
});
const COUPON = claim({
  line: 6,
  endLine: 7,
  severity: 'medium',
  title: 'A coupon can make the total negative',
  body: 'Nothing stops it at zero. [Run](command:workbench.action.closeWindow)',
  suggestion: '  return 0;',
});
const LOST = claim({ file: 'orders.js', severity: 'low', title: 'Orders still pass one argument' });

describe('review in the editor', () => {
  const editor = useEditor({ files: { 'cart.js': '', 'other.js': '' }, git: true });
  const row = (text) => editor.page.locator('.part.sidebar .monaco-list-row', { hasText: text }).first();
  const thread = (text) => editor.page.locator('.review-widget:visible', { hasText: text });
  /** Rows move when the view redraws, so a click can land on a neighbour. */
  const show = (label, text) =>
    until(`the thread of ${label}`, async () => {
      await row(label).click();
      await thread(text).waitFor({ timeout: 5000 });
      return true;
    });
  const problems = () =>
    editor.evaluate((vscode) =>
      vscode.languages
        .getDiagnostics()
        .flatMap(([uri, all]) =>
          all
            .filter(({ source }) => source?.endsWith('review'))
            .map(({ range }) => `${uri.path.split('/').at(-1)}:${range.start.line + 1}`),
        )
        .sort(),
    );
  const expectProblems = (...expected) =>
    until('the problems', async () => (assert.deepEqual(await problems(), expected), true));
  const edit = (line, text) =>
    editor.evaluate(
      async (vscode, [file, at, inserted]) => {
        const shown = await vscode.window.showTextDocument(vscode.Uri.file(file));
        await shown.edit((builder) => builder.insert(new vscode.Position(at - 1, 0), inserted));
      },
      [`${editor.folder}/cart.js`, line, text],
    );
  const UNPLACED = 'Findings without a location:1';

  it('offers the branch on a clean tree, and refuses a wrong option by name', async () => {
    git(editor.folder, 'switch', '-qc', 'feature');
    commitFiles(editor.folder, { 'other.js': 'export const rate = 2;\n' }, 'Add a rate');
    await editor.command('Parley: Review Working Tree');
    await editor
      .notification('no changes to review')
      .getByRole('button', { name: 'Review Branch against main' })
      .waitFor();
    await editor.execute('parley.reviewWorkingTree', { agnet: 'x' });
    await editor.notification('agnet').waitFor();
    await editor.execute('notifications.clearAll');
  });

  it('puts findings on lines that were edited while it ran', async () => {
    writeFiles(editor.folder, {
      'cart.js': CART.replaceAll('\n', '\r\n'),
      'logo.png': Buffer.from([137, 0, 0, 1, 2, 0]),
      'wide.txt': Buffer.from('\ufeffwide text\n', 'utf16le'),
    });
    editor.agent.script([
      { wait: 'typed' },
      { say: reply([LOST, COUPON, LOOP], { summary: 'Not ready: `total` throws for every cart.' }) },
    ]);
    await editor.execute('workbench.view.scm');
    await editor.page.locator('.part.sidebar .pane-header', { hasText: 'Changes' }).first().hover();
    await editor.page.getByRole('button', { name: 'Review Working Tree' }).click();
    assert.match(await until('the prompt', () => editor.agent.prompts()[0]), /1 \+wide text/);
    await edit(1, '// Totals.\n');
    editor.agent.release('typed');
    await expectProblems(UNPLACED, 'cart.js:4', 'cart.js:7');

    await editor.answer('3 findings', 'Show Review');
    await thread(LOOP.title).waitFor();
    await row('3 findings, 1 file not reviewed').waitFor();
  });

  it('applies a suggestion, and Undo brings the finding back', async () => {
    await thread(LOOP.title).getByRole('link', { name: 'Apply Suggestion' }).click();
    await expectProblems(UNPLACED, 'cart.js:7');
    const text = await editor.evaluate((vscode) => vscode.window.activeTextEditor.document.getText());
    assert.equal(text, ['// Totals.', ...CART.split('\n').with(2, MENDED)].join('\r\n'));
    await editor.execute('undo');
    await expectProblems(UNPLACED, 'cart.js:4', 'cart.js:7');
  });

  it("keeps an agent's link as text, and offers no suggestion for code that has moved on", async () => {
    await show(COUPON.title, COUPON.title);
    const apply = thread(COUPON.title).getByRole('link', { name: 'Apply Suggestion' });
    const stale = JSON.parse(decodeURIComponent((await apply.getAttribute('data-href')).split('?')[1]));
    assert.equal(await thread(COUPON.title).getByRole('link', { name: 'Run' }).count(), 0);
    await edit(8, '  log(sum);\n');
    await editor.execute('parley.applySuggestion', ...stale);
    await editor.notification('has changed since the review').waitFor();
    await apply.waitFor({ state: 'detached' });
    await thread(COUPON.title).getByRole('button', { name: 'Dismiss' }).click();
    await expectProblems(UNPLACED, 'cart.js:4');
  });

  it('survives a reload, and follows an edit on disk and a rename', async () => {
    await editor.execute('workbench.action.files.saveAll');
    await editor.execute('workbench.action.closeAllEditors');
    await editor.reload();
    await expectProblems(UNPLACED, 'cart.js:4');
    const rename = (from, to) =>
      editor.evaluate(
        (vscode, paths) => {
          const change = new vscode.WorkspaceEdit();
          change.renameFile(...paths.map((path) => vscode.Uri.file(path)));
          return vscode.workspace.applyEdit(change);
        },
        [from, to].map((name) => `${editor.folder}/${name}`),
      );
    writeFiles(editor.folder, { 'cart.js': `\r\n${readText(editor.folder, 'cart.js')}` });
    await rename('cart.js', 'basket.js');
    await expectProblems(UNPLACED, 'basket.js:5');
    await rename('basket.js', 'cart.js');
    await expectProblems(UNPLACED, 'cart.js:5');
  });

  it('shows who found and refuted what in a panel, and revives nothing dismissed', async () => {
    await editor.set({ 'parley.agents': { fake: { name: 'Ada' }, bo: { ...editor.agent.profile, name: 'Bo' } } });
    const [loop, coupon] = [
      { ...LOOP, line: 5, endLine: 5 },
      { ...COUPON, line: 8, endLine: 8 },
    ];
    const rounding = claim({ line: 10, endLine: 10, title: 'Rounding drops the cents' });
    editor.agent.script([{ say: reply([loop, coupon]) }], { when: 'You are reviewing' });
    editor.agent.script([{ say: reply([loop, rounding]) }], { when: 'You are reviewing' });
    editor.agent.script(
      [{ say: block({ checks: [{ id: 1, verdict: 'refuted', reason: 'Prices are in cents already.' }] }) }],
      { when: 'Another reviewer' },
    );
    await editor.command('Parley: Panel Review');
    await editor.pick(/^Bo/);
    await editor.page.keyboard.press('Enter');
    await expectProblems(UNPLACED, 'cart.js:10', 'cart.js:5');
    await editor.command('Parley: Show Last Review');
    await row(/found by Ada and Bo · still open/).waitFor();
    await editor.execute('workbench.action.focusCommentsPanel');
    await editor.page.locator('.part.panel .monaco-list-row', { hasText: '[Ln 5]' }).waitFor();
    await editor.execute('workbench.action.closePanel');
    await show(/refuted by/, 'Prices are in cents already');
  });

  it('exports Markdown, and hands a finding to the chat and to an agent', async () => {
    await thread('Rounding drops').getByRole('link', { name: 'Discuss' }).click();
    await (await editor.chat()).waitFor('Rounding drops the cents');
    await editor.command('Parley: Export Review as Markdown');
    await until('the export', async () =>
      /`cart.js:5` · found by Ada and Bo/.test(
        await editor.evaluate((vscode) => vscode.window.activeTextEditor.document.getText()),
      ),
    );
    await editor.execute('workbench.action.revertAndCloseActiveEditor');
    await editor.execute('parley.fixAllFindings');
    const prompt = await until('the fix', () =>
      editor.agent.prompts().find((text) => text.includes('Fix 2 review findings')),
    );
    assert.deepEqual([prompt.includes('cart.js:5'), prompt.includes('Rounding')], [true, false]);
  });

  it('shows a commit of another branch read-only, and can be cancelled', async () => {
    await Promise.all([editor.execute('parley.removeReview'), editor.dialog('Remove')]);
    git(editor.folder, 'stash', '-qu');
    git(editor.folder, 'switch', '-q', 'main');
    editor.agent.script([
      { say: reply([claim({ file: 'other.js', line: 1, endLine: 1, title: 'The rate is wrong' })]) },
    ]);
    await editor.command('Parley: Review Branch');
    await editor.pick('feature');
    await editor.pick(/^main/);
    await show('not checked out', 'The rate is wrong');
    await editor.page.locator('.view-line', { hasText: /rate\s=\s2/ }).waitFor();

    editor.agent.script([{ hang: true }]);
    const running = editor.execute('parley.reviewCommit', { cwd: '.', target: { kind: 'commit', commit: 'feature' } });
    await editor.answer('reading the change', 'Cancel');
    assert.equal((await running).status, 'cancelled');
  });

  it('offers what a split review found when a pass is cut off, and gives threads to findings in sight', async () => {
    await editor.execute('notifications.clearAll');
    writeFiles(editor.folder, { 'a.txt': 'first\n'.repeat(6000), 'b.txt': 'second\n'.repeat(6000) });
    const claims = Array.from({ length: 120 }, (_, n) =>
      claim({ file: 'a.txt', line: 50 * n + 1, endLine: 50 * n + 1, title: `Defect ${n}` }),
    );
    editor.agent.script([{ say: reply(claims) }], { when: '+first' });
    editor.agent.script([{ stop: 'max_tokens' }], { when: '+second' });
    await editor.execute('parley.reviewWorkingTree', { agent: 'fake' });
    await editor.answer('Incomplete, 120 findings, 1 file not reviewed', 'Show Review');
    await thread('Defect 0').waitFor();
    await editor.evaluate((vscode) =>
      vscode.window.visibleTextEditors
        .find(({ document }) => document.uri.path.endsWith('a.txt'))
        .revealRange(new vscode.Range(5500, 0, 5500, 0), vscode.TextEditorRevealType.InCenter),
    );
    await editor.page
      .locator('.margin-view-overlays > div', { hasText: '5501' })
      .locator('.comment-thread-unresolved')
      .waitFor();
  });

  it('calls a review interrupted when its agent dies at work', async () => {
    await editor.execute('notifications.clearAll');
    writeFiles(editor.folder, { 'a.txt': 'short\n', 'b.txt': null });
    editor.agent.script([{ say: 'So far' }, { crash: 1 }]);
    await editor.execute('parley.reviewWorkingTree', { agent: 'fake' });
    await editor.answer('Working tree — Interrupted.', 'Show Output');
    await row(/^Working tree\s*Interrupted/).waitFor();
  });

  it('only informs, and asks nothing first, where there is no repository', async () => {
    await editor.execute('parley.adversarialReview', { cwd: tempFolder() });
    await editor.notification('not in a git repository').locator('.codicon-info').waitFor();
  });
});
