// What can be done with a finding. Each takes what its caller has: rows of the view, a thread, or a mark's id.
import * as vscode from 'vscode';
import { fixPrompt } from '../../jobs/review/prompts.ts';
import { Inapplicable } from '../../model/failure.ts';
import { linesOf } from '../../model/review/lines.ts';
import { describeFinding, describePlace } from '../../model/review/markdown.ts';
import { sourceOf } from '../../model/review/report.ts';
import { tracker } from '../../model/review/tracking.ts';
import type { Parley } from '../parley.ts';
import { shorten } from '../plain-text.ts';
import { currentFinding, isInWorkingFile, type Mark } from './mark.ts';
import { reviewsOf } from './reviews.ts';

const NOT_HERE = 'The reviewed code is not in your working tree.';

async function marksFor(parley: Parley, given: unknown, selection?: unknown): Promise<Mark[]> {
  const { board, threads } = await reviewsOf(parley);
  await board.settled();
  const wanted = new Set(Array.isArray(selection) ? selection : [threads.markOf(given) ?? given]);
  return board.all().filter((mark) => wanted.has(mark) || wanted.has(mark.id));
}

export async function showFinding(parley: Parley, given: unknown): Promise<void> {
  const [mark] = await marksFor(parley, given);
  if (!mark) return;
  const start = new vscode.Position(mark.place.line - 1, 0);
  const selection = new vscode.Range(start, start);
  const { threads } = await reviewsOf(parley);
  const [, editor] = await Promise.all([
    threads.expand(mark),
    vscode.window.showTextDocument(mark.uri, { selection, preview: true, preserveFocus: true }),
  ]);
  editor.revealRange(selection, vscode.TextEditorRevealType.AtTop);
}

export async function applySuggestion(parley: Parley, given: unknown): Promise<void> {
  const [mark] = await marksFor(parley, given);
  const { location, suggestion, state } = mark?.finding ?? {};
  if (!mark || !location || suggestion === undefined || state !== 'open') return;
  if (!isInWorkingFile(mark)) throw new Inapplicable(`The suggestion was not applied. ${NOT_HERE}`);

  const { document } = await vscode.window.showTextDocument(mark.uri);
  // Nothing is awaited from here to the edit, and the editor refuses one for a version that it has left behind.
  const reviewed = sourceOf(mark.review.report, location.file) ?? '';
  const { line, endLine, intact } = tracker(reviewed, document.getText())(location);
  if (!intact)
    throw new Inapplicable('The suggestion was not applied, because this code has changed since the review.');
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    document.lineAt(line - 1).range.union(document.lineAt(endLine - 1).range),
    linesOf(suggestion).join('\n'),
  );
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error('The editor did not accept the suggestion.');
  await (await reviewsOf(parley)).board.settled();
}

export async function fixFinding(parley: Parley, given: unknown, selection?: unknown): Promise<void> {
  const marks = (await marksFor(parley, given, selection)).filter(({ finding }) => finding.state === 'open');
  for (const own of Map.groupBy(marks, ({ review }) => review.options.cwd).values()) await fix(own);
}

/** `marks` are all in one folder. */
export async function fix(marks: Mark[]): Promise<void> {
  if (marks.some((mark) => !mark.review.report.checkedOut && !isInWorkingFile(mark))) {
    throw new Inapplicable(`${NOT_HERE} Check it out first.`);
  }
  const problem = fixPrompt(marks.map(currentFinding));
  await vscode.commands.executeCommand('parley.rescue', { problem, cwd: marks[0]!.review.options.cwd, context: false });
}

export async function discussFinding(parley: Parley, given: unknown, selection?: unknown): Promise<void> {
  for (const mark of await marksFor(parley, given, selection)) {
    const finding = currentFinding(mark);
    const heading = `A finding from ${finding.agent}'s review (${finding.severity}, ${describePlace(finding)}): ${finding.title}`;
    const content = { type: 'text', text: `${heading}\n\n${describeFinding(finding)}` };
    const attachment = { id: mark.id, label: shorten(finding.title, 40), icon: 'comment-discussion', content };
    await vscode.commands.executeCommand('parley.addToChat', { attachment });
  }
}

export async function dismissFinding(parley: Parley, given: unknown, selection?: unknown): Promise<void> {
  const marks = await marksFor(parley, given, selection);
  (await reviewsOf(parley)).board.setState(
    marks.filter(({ finding }) => finding.state === 'open'),
    'dismissed',
  );
}

export async function restoreFinding(parley: Parley, given: unknown, selection?: unknown): Promise<void> {
  const marks = await marksFor(parley, given, selection);
  (await reviewsOf(parley)).board.setState(
    marks.filter(({ finding }) => finding.state === 'dismissed'),
    'open',
  );
}
