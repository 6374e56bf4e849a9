// A review with very many findings: in the editor, and through a panel's matching and a follow-up's comparison.
import { findingsOf } from '../../src/jobs/review/findings.ts';
import { readAnswer } from '../../src/model/review/answer.ts';
import { followUp, precedentsOf } from '../../src/model/review/follow-up.ts';
import { writeFiles } from '../support/folders.js';
import { until } from '../support/until.js';
import { claim, reply, report } from '../unit/review/samples.js';
import { medians, timed, watchFor } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

const SIZES = [2000, 20_000];

/** One finding on each line of each file. */
function sample(findings, fileCount) {
  const lines = findings / fileCount;
  const text = Array.from({ length: lines }, (_, n) => `const value${n} = ${n};\n`).join('');
  const files = Object.fromEntries(Array.from({ length: fileCount }, (_, n) => [`${n}.txt`, text]));
  const claims = Array.from({ length: findings }, (_, n) => {
    const line = Math.floor(n / fileCount) + 1;
    return claim({ file: `${n % fileCount}.txt`, line, endLine: line, title: `Defect ${n}` });
  });
  return { lines, files, claims };
}

const inEditor = ({ lines, files, claims }) =>
  inWindow({ files: { ...files, 'other.txt': 'Other\n' }, git: true }, async (editor) => {
    const untilShown = async (selector, text, action) => {
      const shown = await watchFor(editor.page, selector, text);
      const start = Date.now();
      await action();
      return (await shown()) - start;
    };
    /** Calls to the window arrive in order, so it has the problems once it has answered a later one. */
    const problemsFrom = (line) =>
      editor.evaluate(async (vscode, from) => {
        const all = vscode.languages.getDiagnostics().flatMap(([, inFile]) => inFile);
        await vscode.commands.executeCommand('noop');
        return all.filter(({ range }) => range.start.line >= from).length;
      }, line);
    const openOther = () =>
      editor.evaluate(
        (vscode, file) => void vscode.window.showTextDocument(vscode.Uri.file(file)),
        `${editor.folder}/other.txt`,
      );

    const firstFile = await untilShown('.view-line', 'Other', openOther);
    writeFiles(editor.folder, { 'change.txt': 'Changed\n' });
    editor.agent.script([{ wait: 'go' }, { say: reply(claims) }]);
    await editor.evaluate(
      (vscode) => void vscode.commands.executeCommand('parley.reviewWorkingTree', { agent: 'fake' }),
    );
    await until('the prompt', () => editor.agent.prompts().length > 0);
    const problems = await timed(async () => {
      editor.agent.release('go');
      await until('the problems', async () => (await problemsFrom(0)) === claims.length);
    });
    await editor.notification('finding').waitFor();
    const view = await untilShown('.review-widget', 'Defect 0', () => editor.execute('parley.showReview'));
    const row = editor.page.locator('.part.sidebar .monaco-list-row', { hasText: '0.txt:2' }).first();
    const title = (await row.locator('.label-name').textContent()).trim();
    const next = await untilShown('.review-widget', title, () => row.click());
    const moved = await timed(async () => {
      await editor.evaluate((vscode) =>
        vscode.window.visibleTextEditors[0].edit((edit) => edit.insert(new vscode.Position(0, 0), '\n')),
      );
      await until('the problems to move', () => problemsFrom(lines));
    });
    return { firstFile, problems, view, next, moved };
  });

const inMemory = ({ files, claims }) =>
  medians(3, async () => {
    const texts = new Map(Object.entries(files));
    const answer = reply(claims);
    let findings;
    const panel = await timed(async () => {
      const said = ['Claude', 'Codex'].flatMap((agent) =>
        readAnswer(answer).claims.map((each) => ({ agent, claim: each })),
      );
      findings = await findingsOf(said, [], async () => texts);
    });
    if (findings.length !== claims.length) throw new Error(`The panel made ${findings.length} findings.`);

    const earlier = report({ findings, sources: [...texts] });
    const edited = new Map(Array.from(texts, ([file, text]) => [file, `\n${text}`]));
    const raised = findings.map(({ location: { file, line }, ...finding }) => ({
      ...finding,
      location: { file, line: line + 1, endLine: line + 1 },
    }));
    const evidence = { covered: () => true, fixed: new Set() };
    const again = await timed(() => {
      findings = followUp(raised, precedentsOf([earlier], earlier.series, edited), evidence);
    });
    if (findings.some((finding) => finding.earlier !== 'raised')) throw new Error('The follow-up missed a finding.');
    return { panel, again };
  });

export async function measure() {
  const linear = { growth: 10 };
  const onOneLine = (size) => {
    const { files, claims } = sample(size, 1);
    return { files, claims: claims.map((each) => ({ ...each, line: 1, endLine: 1 })) };
  };
  const shapes = {
    'in 20 files': (size) => sample(size, 20),
    'ten to a file': (size) => sample(size, size / 10),
    'in one file': (size) => sample(size, 1),
    'on one line': onOneLine,
  };
  const rows = [];
  for (const shape of ['in 20 files', 'ten to a file']) {
    const row = await atSizes(SIZES, (size) => inEditor(shapes[shape](size)));
    rows.push(
      row(`A reviewer’s answer to its problems (findings, ${shape})`, 'problems', linear),
      row('… opening the view and the first finding', 'view', linear),
      row('… the next finding', 'next', linear),
      row('… an edit to the findings having moved', 'moved', linear),
      row('… for scale, the window’s first text file', 'firstFile'),
    );
  }
  for (const shape of ['ten to a file', 'in one file', 'on one line']) {
    const row = await atSizes(SIZES, (size) => inMemory(shapes[shape](size)));
    rows.push(
      row(`Reading and merging a panel’s two answers (findings, ${shape})`, 'panel', linear),
      row('… comparing them with the last review', 'again', linear),
    );
  }
  return rows;
}
