// A finding as the editor shows it: where its code is now.
import * as vscode from 'vscode';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { describePlace } from '../../model/review/markdown.ts';
import { type Finding, type Report, sourceOf } from '../../model/review/report.ts';
import type { Tracked } from '../../model/review/tracking.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { REVIEW_SCHEME } from './places.ts';

export interface Mark {
  /** No agent can know it, so no agent's text can hold a link that acts on the finding. */
  id: string;
  review: StoredReview;
  finding: Finding;
  /** The working file, or else a read-only document. */
  uri: vscode.Uri;
  place: Tracked;
  /** Of its first line, so that a squiggle starts at the code. */
  indent?: number;
}

/** Findings with no location still need a document to be a comment and a problem in. */
const UNPLACED = 'Findings without a location';

function reviewUri({ id }: Report, file: string): vscode.Uri {
  return vscode.Uri.from({ scheme: REVIEW_SCHEME, path: `/${file}`, query: id });
}

/** Where a finding was when it was reviewed. */
export function asReviewed(report: Report, location: NonNullable<Finding['location']>): Pick<Mark, 'uri' | 'place'> {
  return {
    uri: reviewUri(report, location.file),
    place: { line: location.line, endLine: location.endLine, intact: true },
  };
}

export function marksOf(review: StoredReview): Mark[] {
  const { report } = review;
  let line = 0;
  return report.findings.map((finding) => ({
    id: `${report.id}/${finding.id}`,
    review,
    finding,
    ...(finding.location
      ? asReviewed(report, finding.location)
      : { uri: reviewUri(report, UNPLACED), place: { line: ++line, endLine: line, intact: true } }),
  }));
}

/** The text of a read-only document. */
export function textOf(report: Report, { path }: vscode.Uri): string {
  const unplaced = report.findings.filter(({ location }) => !location);
  return (
    sourceOf(report, path.slice(1)) ??
    unplaced.map((finding) => `${finding.title}: ${describePlace(finding)}`.replace(/\s+/g, ' ')).join('\n')
  );
}

export function isInWorkingFile({ uri }: Mark): boolean {
  return uri.scheme === 'file';
}

export function canApply(mark: Mark): boolean {
  const { finding, place } = mark;
  return finding.state === 'open' && finding.suggestion !== undefined && place.intact && isInWorkingFile(mark);
}

export function rangeOf({ line, endLine }: Tracked, indent = 0): vscode.Range {
  // The editor cuts a column that is past the end of the line.
  return new vscode.Range(line - 1, indent, endLine - 1, 100_000);
}

/** The finding with the file and lines that it has now. */
export function currentFinding(mark: Mark): Finding {
  const { finding, review, uri, place } = mark;
  if (!finding.location || !isInWorkingFile(mark)) return finding;
  const file = relativeTo(review.options.cwd, uri.fsPath) ?? finding.location.file;
  const location = { file, line: place.line, endLine: place.endLine };
  return { ...finding, location, suggestion: place.intact ? finding.suggestion : undefined };
}
