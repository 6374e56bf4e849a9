// What a review found and what it covered. Plain data: it is stored, exported and handed to other extensions.
import type { Failure } from '../failure.ts';
import type { Cost } from '../thread.ts';

/** Most severe first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Lines count from 1, and both ends are included. */
export interface Span {
  line: number;
  endLine: number;
}

export interface FindingLocation extends Span {
  /** Relative to the report's `root`, with forward slashes. */
  file: string;
}

/** What a second reviewer made of a finding. */
export interface Opinion {
  agent: string;
  /** `found` is the same defect in that reviewer's own words. `unchecked` means that it gave no answer. */
  stance: 'found' | 'confirmed' | 'refuted' | 'unsure' | 'unchecked';
  text: string;
}

export interface Finding {
  /** Stays the same when a later review raises the finding again. */
  id: string;
  severity: Severity;
  title: string;
  /** Markdown from an agent: untrusted. */
  body: string;
  /** Checked against the snapshot. */
  location?: FindingLocation;
  /** The place that the reviewer named, when the snapshot has no such place. */
  claimed?: string;
  /** Replaces the lines of `location`. */
  suggestion?: string;
  /** The display name of the agent whose words these are. */
  agent: string;
  opinions: Opinion[];
  /** `applied`: its suggestion is in the code. `fixed`: a later review found it gone. */
  state: 'open' | 'applied' | 'fixed' | 'dismissed';
  /** Set when an earlier review had it too: `raised` again, or `carried` over with nothing to show that it is fixed. */
  earlier?: 'raised' | 'carried';
}

export const SKIP_REASONS = {
  binary: 'binary',
  generated: 'generated',
  secret: 'secret',
  'too-large': 'too large',
  link: 'link that leads outside',
  repository: 'submodule or nested repository',
  outside: 'outside the open folder',
  conflict: 'unresolved conflict',
  unreadable: 'could not be read',
  failed: 'its pass did not finish',
} as const;

export interface SkippedFile {
  file: string;
  reason: keyof typeof SKIP_REASONS;
}

/** One prompt to one agent. It has a `failure` unless it gave a whole answer. */
export interface PassResult {
  agent: string;
  files: string[];
  approved: boolean;
  summary: string;
  failure?: Failure;
}

export interface Report {
  id: string;
  /** A later review with the same `root` and `series` follows this one up. */
  series: string;
  title: string;
  root: string;
  /** Whether the reviewed code is the code in `root`, as opposed to a branch that is not checked out. */
  checkedOut: boolean;
  startedAt: number;
  /** `partial`: a pass failed or a file was too large. */
  status: 'complete' | 'partial' | 'failed' | 'cancelled';
  /** It failed because its agent died at work, or was cancelled because its window closed. */
  interrupted?: boolean;
  /** Only a complete review can `approve`. */
  verdict: 'approve' | 'needs-attention' | 'incomplete';
  agents: string[];
  passes: PassResult[];
  /** Most severe first. */
  findings: Finding[];
  reviewed: string[];
  skipped: SkippedFile[];
  /** What else a reader must know, such as a part of the lock that could not be enforced. */
  notes: string[];
  cost?: Cost;
  /** The reviewed text of each file that a finding is in, as `[file, text]`. */
  sources: [string, string][];
}

const sourcesByFile = new WeakMap<Report['sources'], Map<string, string>>();

export function sourceOf({ sources }: Report, file: string): string | undefined {
  if (!sourcesByFile.has(sources)) sourcesByFile.set(sources, new Map(sources));
  return sourcesByFile.get(sources)!.get(file);
}

export function isRefuted({ opinions }: Finding): boolean {
  return opinions.some(({ stance }) => stance === 'refuted');
}

export function openFindings(report: Report): Finding[] {
  return report.findings.filter(({ state }) => state === 'open');
}

/** Open, and refuted by nobody. */
export function stands(finding: Finding): boolean {
  return finding.state === 'open' && !isRefuted(finding);
}

export function standingFindings(report: Report): Finding[] {
  return report.findings.filter(stands);
}

/** Most severe first, then by place. What another reviewer refuted goes last. */
export function bySeverity(a: Finding, b: Finding): number {
  const [fileA, fileB] = [a.location?.file ?? '\uffff', b.location?.file ?? '\uffff'];
  return (
    Number(isRefuted(a)) - Number(isRefuted(b)) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    Number(fileA > fileB) - Number(fileA < fileB) ||
    (a.location?.line ?? 0) - (b.location?.line ?? 0)
  );
}
