// How a finding looks, wherever it is shown.
import * as vscode from 'vscode';
import { inertBlocks } from '../../model/review/inert.ts';
import { linesAt, linesOf } from '../../model/review/lines.ts';
import { attribution, EARLIER } from '../../model/review/outcome.ts';
import { type Finding, isRefuted, type Severity, sourceOf } from '../../model/review/report.ts';
import { fenced } from '../../model/transcript.ts';
import { isInWorkingFile, type Mark } from './mark.ts';

const ICONS: Record<Severity, [icon: string, color: string]> = {
  critical: ['flame', 'problemsErrorIcon.foreground'],
  high: ['error', 'problemsErrorIcon.foreground'],
  medium: ['warning', 'problemsWarningIcon.foreground'],
  low: ['info', 'problemsInfoIcon.foreground'],
};

export function icon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
}

export function iconOf(finding: Finding): vscode.ThemeIcon {
  if (finding.state === 'dismissed') return icon('circle-slash', 'disabledForeground');
  if (finding.state !== 'open') return icon('check', 'testing.iconPassed');
  return isRefuted(finding) ? icon('question', 'disabledForeground') : icon(...ICONS[finding.severity]);
}

/** What a reader should know besides the finding's own words. */
export function factsOf(mark: Mark): string[] {
  const { finding, place, review } = mark;
  if (finding.state !== 'open') return [];
  const isAway = finding.location && !isInWorkingFile(mark);
  return [
    review.report.agents.length > 1 && attribution(finding),
    finding.earlier && EARLIER[finding.earlier],
    !place.intact && 'code changed since',
    isAway && (review.report.checkedOut ? 'file is gone' : 'not checked out'),
  ].filter((fact) => typeof fact === 'string');
}

/** The body, and the suggestion as a diff. */
export function bodyOf({ finding, review }: Mark): string {
  const { body, suggestion, location, claimed } = finding;
  const blocks = [body];
  if (claimed) blocks.push(`The reviewer pointed at ${claimed}, which is not in the reviewed code.`);
  if (location && suggestion !== undefined) {
    const source = sourceOf(review.report, location.file) ?? '';
    const diff = [
      ...linesAt(linesOf(source), location).map((line) => `-${line}`),
      ...linesOf(suggestion).map((line) => `+${line}`),
    ];
    blocks.push(fenced(diff.join('\n'), 'diff'));
  }
  return inertBlocks(blocks);
}
