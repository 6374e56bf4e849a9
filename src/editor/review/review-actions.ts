// What can be done with a whole review. Each takes a row of the view or a report's id; with neither, the newest.
import * as vscode from 'vscode';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { Inapplicable } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import { toMarkdown } from '../../model/review/markdown.ts';
import { type Report, stands } from '../../model/review/report.ts';
import { toSarif } from '../../model/review/sarif.ts';
import { virtualUri } from '../documents.ts';
import { writeForUser } from '../editor-files.ts';
import type { Parley } from '../parley.ts';
import { fix, showFinding } from './finding-actions.ts';
import { currentFinding, type Mark } from './mark.ts';
import { reviewsOf } from './reviews.ts';

export async function reviewFor(parley: Parley, given: unknown): Promise<{ review: StoredReview; marks: Mark[] }> {
  const { board } = await reviewsOf(parley);
  await board.settled();
  const row = given as Partial<StoredReview & Mark> | undefined;
  const id = typeof given === 'string' ? given : (row?.review ?? row)?.report?.id;
  const review = id ? board.find(id) : board.reviews[0];
  if (!review) throw new Inapplicable(id ? 'That review is no longer kept.' : 'There is no review yet.');
  return { review, marks: board.marksOf(review) };
}

async function currentReport(parley: Parley, given: unknown): Promise<Report> {
  const { review, marks } = await reviewFor(parley, given);
  return { ...review.report, findings: marks.map(currentFinding) };
}

/** Opens the view on the review, and its most severe finding in the editor. */
export async function showReview(parley: Parley, given: unknown): Promise<void> {
  const { review, marks } = await reviewFor(parley, given);
  const first = marks.find(({ finding }) => finding.state === 'open');
  const { tree } = await reviewsOf(parley);
  await Promise.all([
    first && showFinding(parley, first),
    tree.view.reveal(first ?? review, { expand: true, focus: true }),
  ]);
}

export async function openReviewReport(parley: Parley, given: unknown): Promise<void> {
  await preview(toMarkdown(await currentReport(parley, given)));
}

/** A job keeps its report as text, for when a later review has taken that review's place. */
export async function showJobResult(parley: Parley, reportId: string | undefined, markdown: string): Promise<void> {
  const { board } = await reviewsOf(parley);
  await (reportId && board.find(reportId) ? showReview(parley, reportId) : preview(markdown));
}

export async function fixAllFindings(parley: Parley, given: unknown): Promise<void> {
  const { marks } = await reviewFor(parley, given);
  const open = marks.filter(({ finding }) => stands(finding));
  if (open.length === 0) throw new Inapplicable('This review has no finding left to fix.');
  await fix(open);
}

export async function exportReviewAsMarkdown(parley: Parley, given: unknown): Promise<void> {
  const content = toMarkdown(await currentReport(parley, given));
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}

export async function exportReviewAsSarif(parley: Parley, given: unknown): Promise<void> {
  const report = await currentReport(parley, given);
  const defaultUri = vscode.Uri.joinPath(vscode.Uri.file(report.root), 'review.sarif');
  const file = await vscode.window.showSaveDialog({
    defaultUri,
    filters: { SARIF: ['sarif'] },
    title: 'Export Review as SARIF',
  });
  if (!file) return;
  await writeForUser(file, toSarif(report));
  vscode.window.setStatusBarMessage('The review was exported.', 5000);
}

export async function removeReview(parley: Parley, given: unknown): Promise<void> {
  const { review, marks } = await reviewFor(parley, given);
  const open = marks.filter(({ finding }) => finding.state === 'open').length;
  const options = { modal: true, detail: `Its ${count(open, 'open finding')} cannot be brought back.` };
  if (open > 0 && !(await vscode.window.showWarningMessage('Remove this review?', options, 'Remove'))) return;
  await (await reviewsOf(parley)).board.remove(review);
}

async function preview(markdown: string): Promise<void> {
  await vscode.commands.executeCommand('markdown.showPreview', virtualUri('Review.md', markdown, 'Review.md'));
}
