// How soon a review of a large repository is ready for its agent, and what 2,000 findings cost in the editor.
import { freezeTree } from '../../src/jobs/review/frozen-copy.ts';
import { planReview } from '../../src/jobs/review/plan.ts';
import { tempFolder, writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { openEditor, stopEditor } from '../support/workbench.js';
import { decode } from '../unit/review/reviewing.js';
import { claim, reply } from '../unit/review/samples.js';
import { largeRepository, median, timed } from './large-repository.js';

const ROUNDS = 11;
const FINDINGS = 2000;
const FILES_WITH_FINDINGS = 20;

export async function measureReview() {
  const { dir, files, changed, change, timeStatus } = await largeRepository();
  const host = { storage: tempFolder(), decode };
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round++) {
    change(round + 1);
    const status = await timeStatus();
    let plan, copy;
    const prompt = await timed(
      async () => (plan = await planReview({ cwd: dir, target: { kind: 'working-tree' } }, host)),
    );
    const freeze = await timed(async () => (copy = await freezeTree(plan.store, plan.subject.after)));
    if (plan.diffs.length !== changed) throw new Error(`${plan.diffs.length} files were in the prompt.`);
    await copy.release();
    rounds.push({ status, prompt, freeze });
  }
  const [first, ...repeats] = rounds;
  const [gitStatusMs, promptMs, copyMs] = ['status', 'prompt', 'freeze'].map((key) =>
    median(repeats.map((each) => each[key])),
  );
  return {
    files,
    changed,
    firstMs: first.prompt + first.freeze,
    gitStatusMs,
    promptMs,
    ratio: promptMs / gitStatusMs,
    copyMs,
  };
}

export async function measureFindings() {
  const editor = await openEditor({ files: { 'README.md': '' }, git: true });
  try {
    const text = Array.from({ length: FINDINGS / FILES_WITH_FINDINGS }, (_, n) => `line ${n}\n`).join('');
    writeFiles(
      editor.folder,
      Object.fromEntries(Array.from({ length: FILES_WITH_FINDINGS }, (_, n) => [`${n}.txt`, text])),
    );
    const claims = Array.from({ length: FINDINGS }, (_, n) => {
      const line = Math.floor(n / FILES_WITH_FINDINGS) + 1;
      return claim({ file: `${n % FILES_WITH_FINDINGS}.txt`, line, endLine: line, title: `Defect ${n}` });
    });
    editor.agent.script([{ wait: 'go' }, { say: reply(claims) }]);
    await editor.command('Parley: Review Working Tree');
    await until('the prompt', () => editor.agent.prompts().length > 0);
    const problemsAt = (line) =>
      editor.evaluate(
        (vscode, from) =>
          vscode.languages.getDiagnostics().flatMap(([, all]) => all.filter(({ range }) => range.start.line >= from))
            .length,
        line,
      );

    const answerToProblemsMs = await timed(async () => {
      editor.agent.release('go');
      await until('the problems', async () => (await problemsAt(0)) === FINDINGS);
    });
    const openViewMs = await timed(async () => {
      await editor.execute('parley.showReview');
      await editor.page.locator('.review-widget:visible').waitFor();
    });
    const editToMovedMs = await timed(async () => {
      await editor.evaluate((vscode) =>
        vscode.window.visibleTextEditors[0].edit((edit) => edit.insert(new vscode.Position(0, 0), '\n')),
      );
      await until('the problems to move', () => problemsAt(FINDINGS / FILES_WITH_FINDINGS));
    });
    return { findings: FINDINGS, answerToProblemsMs, openViewMs, editToMovedMs };
  } finally {
    await editor.close();
  }
}

if (process.argv[1] === import.meta.filename) {
  console.table(await measureReview());
  console.table(await measureFindings().finally(stopEditor));
}
