// A review with very many findings, in the editor.
import { writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { claim, reply } from '../unit/review/samples.js';
import { timed } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

const FILES = 20;

const review = (findings) =>
  inWindow({ files: { 'README.md': '' }, git: true }, async (editor) => {
    const lines = findings / FILES;
    const text = Array.from({ length: lines }, (_, n) => `${n}\n`).join('');
    writeFiles(editor.folder, Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`${n}.txt`, text])));
    const claims = Array.from({ length: findings }, (_, n) => {
      const line = Math.floor(n / FILES) + 1;
      return claim({ file: `${n % FILES}.txt`, line, endLine: line, title: `Defect ${n}` });
    });
    editor.agent.script([{ wait: 'go' }, { say: reply(claims) }]);
    await editor.evaluate(
      (vscode) => void vscode.commands.executeCommand('parley.reviewWorkingTree', { agent: 'fake' }),
    );
    await until('the prompt', () => editor.agent.prompts().length > 0);
    const problemsFrom = (line) =>
      editor.evaluate(
        (vscode, from) =>
          vscode.languages.getDiagnostics().flatMap(([, all]) => all.filter(({ range }) => range.start.line >= from))
            .length,
        line,
      );

    const problems = await timed(async () => {
      editor.agent.release('go');
      await until('the problems', async () => (await problemsFrom(0)) === findings);
    });
    await editor.notification('finding').waitFor();
    const view = await timed(async () => {
      await editor.execute('parley.showReview');
      await editor.page.locator('.review-widget:visible').waitFor();
    });
    const moved = await timed(async () => {
      await editor.evaluate((vscode) =>
        vscode.window.visibleTextEditors[0].edit((edit) => edit.insert(new vscode.Position(0, 0), '\n')),
      );
      await until('the problems to move', () => problemsFrom(lines));
    });
    return { problems, view, moved };
  });

export async function measure() {
  const row = await atSizes([200, 2000], review);
  return [
    row('A reviewer’s answer to its problems (findings)', 'problems', { growth: 10 }),
    row('… opening the view and the first finding', 'view', { growth: 10 }),
    row('… an edit to the findings having moved', 'moved', { growth: 10 }),
  ];
}
