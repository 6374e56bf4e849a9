// Relates a review to the ones before it: what is fixed, what is still open, and what the user has dismissed.
import { linesOf } from './lines.ts';
import { pairUp } from './matching.ts';
import type { Finding, Report } from './report.ts';
import { stateIn } from './suggestion.ts';
import { tracker } from './tracking.ts';

/** Matching a dismissed finding hides the new one, so it takes more than matching an open one. */
const DISMISSAL_STRICTNESS = 0.5;

/** An earlier finding, placed in the code now under review. */
export interface Precedent {
  finding: Finding;
  /** The file that it was in, and whether its lines there have changed or gone. */
  file?: string;
  changed: boolean;
  /** From the review that this one replaces, rather than a dismissal in another. */
  inherited: boolean;
}

/** The findings of an earlier report that bear on a review in `series`. */
export function relevantFindings(report: Report, series: string): Finding[] {
  return report.findings.filter(
    ({ state }) => state === 'dismissed' || (state !== 'fixed' && report.series === series),
  );
}

/** The report as if its files had had their new names all along. */
export function withRenames(report: Report, renames: [from: string, to: string][]): Report {
  if (renames.length === 0) return report;
  const names = new Map(renames);
  const renamed = (file: string): string => names.get(file) ?? file;
  return {
    ...report,
    findings: report.findings.map(({ location, ...finding }) => ({
      ...finding,
      location: location && { ...location, file: renamed(location.file) },
    })),
    sources: report.sources.map(([file, text]) => [renamed(file), text]),
  };
}

export function precedentsOf(earlier: Report[], series: string, texts: Map<string, string>): Precedent[] {
  const lines = new Map(Array.from(texts, ([file, text]) => [file, linesOf(text)]));
  return earlier.flatMap((report) => {
    const inherited = report.series === series;
    const trackers = new Map(
      report.sources.flatMap(([file, text]) =>
        texts.has(file) ? [[file, tracker(text, texts.get(file)!)] as const] : [],
      ),
    );
    return relevantFindings(report, series).map((finding): Precedent => {
      if (!finding.location) return { finding, changed: false, inherited };
      const { file } = finding.location;
      const tracked = texts.get(file) ? trackers.get(file)?.(finding.location) : undefined;
      const placed: Finding = {
        ...finding,
        state: finding.state === 'dismissed' ? 'dismissed' : 'open',
        location: tracked && { file, line: tracked.line, endLine: tracked.endLine },
        claimed: tracked ? undefined : file,
        suggestion: tracked?.intact ? finding.suggestion : undefined,
      };
      const applied = !!tracked && stateIn(lines.get(file)!, tracked, finding) === 'applied';
      return { finding: placed, file, changed: applied || !tracked?.intact, inherited };
    });
  });
}

export interface FollowUpEvidence {
  /** Whether a reviewer has now had its say on a file, or with no file, on the whole change. */
  covered(file: string | undefined): boolean;
  /** The ids of the earlier findings that a reviewer said are fixed. */
  fixed: Set<string>;
}

/** Silence is no proof: a finding is fixed only if it was not raised again, and its code changed or a reviewer says so. */
export function followUp(raised: Finding[], precedents: Precedent[], evidence: FollowUpEvidence): Finding[] {
  const inState = (state: Finding['state']): Finding[] =>
    precedents.map((p) => p.finding).filter((f) => f.state === state);
  const dismissals = pairUp(raised, inState('dismissed'), DISMISSAL_STRICTNESS);
  const repeats = pairUp(raised, inState('open'));
  const answered = new Set<Finding>();

  const current = raised.map((finding): Finding => {
    const [repeat, dismissal] = [repeats.get(finding), dismissals.get(finding)];
    const match = dismissal && repeat?.title !== finding.title ? dismissal : repeat;
    if (!match) return finding;
    answered.add(match);
    return match === dismissal ? { ...finding, state: 'dismissed' } : { ...finding, id: match.id, earlier: 'raised' };
  });

  const left = precedents.filter(({ finding, inherited }) => inherited && !answered.has(finding));
  return current.concat(
    left.flatMap(({ finding, file, changed }): Finding[] => {
      if (finding.state === 'dismissed') return file && !finding.location ? [] : [finding];
      const fixed = evidence.covered(file) && (changed || evidence.fixed.has(finding.id));
      return [fixed ? { ...finding, state: 'fixed', earlier: undefined } : { ...finding, earlier: 'carried' }];
    }),
  );
}
