// The one place that decides whether a review approves, and how its result is put into words.
import { count } from '../format.ts';
import type { Finding, Opinion, PassResult, Report, SkippedFile } from './report.ts';
import { openFindings } from './report.ts';

interface Evidence {
  passes: PassResult[];
  skipped: SkippedFile[];
  findings: Finding[];
  cancelled: boolean;
}

/** Code that should have been reviewed and was not, unlike an image or a lock file. */
const GAPS = new Set<SkippedFile['reason']>(['too-large', 'unreadable', 'conflict']);

export function judge({ passes, skipped, findings, cancelled }: Evidence): Pick<Report, 'status' | 'verdict'> {
  const finished = passes.filter(({ failure }) => !failure);
  if (cancelled) return { status: 'cancelled', verdict: 'incomplete' };
  if (finished.length === 0) return { status: 'failed', verdict: 'incomplete' };
  const whole = finished.length === passes.length && !skipped.some(({ reason }) => GAPS.has(reason));
  const objected = finished.some(({ approved }) => !approved) || findings.some(({ state }) => state === 'open');
  if (objected) return { status: whole ? 'complete' : 'partial', verdict: 'needs-attention' };
  return whole ? { status: 'complete', verdict: 'approve' } : { status: 'partial', verdict: 'incomplete' };
}

/** A file counts as reviewed when one agent finished every pass that holds a part of it. */
export function coverage(passes: PassResult[]): { reviewed: string[]; skipped: SkippedFile[] } {
  const reviewed = new Set<string>();
  for (const own of Map.groupBy(passes, ({ agent }) => agent).values()) {
    const missed = new Set(own.flatMap(({ failure, files }) => (failure ? files : [])));
    for (const file of own.flatMap(({ files }) => files)) if (!missed.has(file)) reviewed.add(file);
  }
  const all = [...new Set(passes.flatMap(({ files }) => files))];
  return {
    reviewed: all.filter((file) => reviewed.has(file)),
    skipped: all.filter((file) => !reviewed.has(file)).map((file) => ({ file, reason: 'failed' })),
  };
}

const UNFINISHED = { partial: 'Incomplete', failed: 'Failed', cancelled: 'Cancelled' };

/** The result in a few words, such as "3 findings, 1 fixed" or "Incomplete, 2 files not reviewed". */
export function headline(report: Report): string {
  const open = openFindings(report).length;
  const fixed = report.findings.filter(({ state }) => state === 'fixed' || state === 'applied').length;
  const parts: string[] = [];
  if (report.status !== 'complete') parts.push(report.interrupted ? 'Interrupted' : UNFINISHED[report.status]);
  if (open > 0) parts.push(count(open, 'finding'));
  else if (report.verdict === 'approve') parts.push('Approved');
  else if (report.status === 'complete') parts.push(report.findings.length > 0 ? 'Nothing open' : 'Needs attention');
  if (fixed > 0) parts.push(`${fixed} fixed`);
  if (report.skipped.length > 0) parts.push(`${count(report.skipped.length, 'file')} not reviewed`);
  return parts.join(', ');
}

/** Where a finding is, such as `src/a.ts:3-5`. */
export function placeOf({ location }: Pick<Finding, 'location'>): string | undefined {
  if (!location) return undefined;
  const { file, line, endLine } = location;
  return `${file}:${line}${endLine > line ? `-${endLine}` : ''}`;
}

export const STANCES: Record<Opinion['stance'], string> = {
  found: 'also found',
  confirmed: 'confirmed',
  refuted: 'refuted',
  unsure: 'not settled',
  unchecked: 'not checked',
};

/** Who stands behind a finding, such as "found by Claude, refuted by Codex". */
export function attribution({ agent, opinions }: Finding): string {
  const finders = [agent, ...opinions.filter(({ stance }) => stance === 'found').map((other) => other.agent)];
  const checks = opinions.filter(({ stance }) => stance !== 'found');
  return [`found by ${finders.join(' and ')}`, ...checks.map((o) => `${STANCES[o.stance]} by ${o.agent}`)].join(', ');
}

export const EARLIER = { raised: 'still open', carried: 'from an earlier review' };
