// A report as Markdown, to read or to paste into a pull request.
import { count } from '../format.ts';
import { fenced } from '../transcript.ts';
import { inert, inertBlocks } from './inert.ts';
import { attribution, EARLIER, headline, placeOf, STANCES } from './outcome.ts';
import type { Finding, Opinion, PassResult, Report } from './report.ts';
import { SKIP_REASONS } from './report.ts';

const SECTIONS = { open: 'Findings', applied: 'Suggestion applied', fixed: 'Fixed', dismissed: 'Dismissed' };

function inlineCode(text: string): string {
  const ticks = '`'.repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  const pad = ticks.length > 1 ? ' ' : '';
  return `${ticks}${pad}${text.replace(/\s/g, ' ')}${pad}${ticks}`;
}

/** One finding in full, without a heading. */
export function describeFinding(finding: Finding): string {
  return inertBlocks([
    finding.body,
    finding.suggestion !== undefined && `Suggested replacement:\n\n${fenced(finding.suggestion)}`,
    ...finding.opinions.map(describeOpinion),
  ]);
}

export function describeOpinion({ agent, stance, text }: Opinion): string {
  return `**${agent}, ${STANCES[stance]}:** ${text}`;
}

export function describePlace(finding: Finding): string {
  return placeOf(finding) ?? (finding.claimed ? `no location (${finding.claimed} was not found)` : 'no location');
}

export function toMarkdown(report: Report): string {
  const { title, agents, status, notes, passes, reviewed, skipped } = report;
  const blocks = [
    inertBlocks([
      `# Review: ${title}`,
      `**${headline(report)}** · ${agents.join(', ')}`,
      status !== 'complete' && '> This review did not cover the whole change. It is not an approval.',
      ...notes.map((note) => `> ${note}`),
      ...passes.flatMap((pass) => describePass(pass, report)),
    ]),
    ...Object.entries(SECTIONS).flatMap(([state, heading]) => {
      const findings = report.findings.filter((finding) => finding.state === state);
      if (findings.length === 0) return [];
      if (state === 'open') return [`## ${heading}`, ...findings.flatMap(openFinding)];
      return [`## ${heading}`, list(findings.map((f) => `${f.title} (${inlineCode(describePlace(f))})`))];
    }),
    '## Coverage',
    // What was left out comes first, since a long list of the rest would bury it.
    skipped.length > 0 && `Not reviewed: ${count(skipped.length, 'file')}`,
    list(skipped.map(({ file, reason }) => `${inlineCode(file)}: ${SKIP_REASONS[reason]}`)),
    `Reviewed: ${count(reviewed.length, 'file')}`,
    list(reviewed.map(inlineCode)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function list(items: string[]): string {
  return items.map((item) => inert(`- ${item}`)).join('\n');
}

function describePass(pass: PassResult, { passes }: Report): string[] {
  const { agent, failure, summary } = pass;
  const own = passes.filter((other) => other.agent === agent);
  const who = own.length > 1 ? `${agent}, pass ${own.indexOf(pass) + 1}` : agent;
  if (!failure) return [summary && passes.length > 1 ? `**${who}:** ${summary}` : summary];
  const reason = [failure.title, failure.advice].filter(Boolean).join(' ');
  return [`**${who} did not finish:** ${reason}`, failure.detail ? fenced(failure.detail) : ''];
}

function openFinding(finding: Finding): string[] {
  const facts = [`**${finding.severity}**`, inlineCode(describePlace(finding)), attribution(finding)];
  if (finding.earlier) facts.push(EARLIER[finding.earlier]);
  return [inertBlocks([`### ${finding.title}`, facts.join(' · ')]), describeFinding(finding)];
}
