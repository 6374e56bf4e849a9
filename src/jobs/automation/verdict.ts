import { type Finding, standingFindings, type Report, SEVERITIES, type Severity } from '../../model/review/report.ts';

/** The findings to act on: open, not refuted, and at least as severe as `severity`. */
export function findingsFrom(report: Report, severity: Severity): Finding[] {
  const counted: readonly Severity[] = SEVERITIES.slice(0, SEVERITIES.indexOf(severity) + 1);
  return standingFindings(report).filter(({ severity }) => counted.includes(severity));
}
