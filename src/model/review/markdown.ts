// A report as Markdown, to read or to paste into a pull request.
import { marked } from 'marked';
import { count } from '../format.ts';
import { fenced } from '../transcript.ts';
import { attribution, EARLIER, headline, placeOf, STANCES } from './outcome.ts';
import type { Finding, PassResult, Report } from './report.ts';
import { SKIP_REASONS } from './report.ts';

const SECTIONS = { open: 'Findings', applied: 'Suggestion applied', fixed: 'Fixed', dismissed: 'Dismissed' };

function inlineCode(text: string): string {
  const ticks = '`'.repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  const pad = ticks.length > 1 ? ' ' : '';
  return `${ticks}${pad}${text.replace(/\s/g, ' ')}${pad}${ticks}`;
}

/** Without these, Markdown has no link with hidden target, no image and no HTML. */
const ACTIVE_SYNTAX = /(?<=\])(?=[(:])|(?<=<)(?=[a-z/!?])/gi;

function isActive(markdown: string): boolean {
  let active = false;
  void marked.walkTokens(marked.lexer(markdown), ({ type, raw }) => {
    active ||= type === 'image' || type === 'html' || type === 'def' || (type === 'link' && /^[[<]/.test(raw));
  });
  return active;
}

/**
 * An agent's Markdown, made safe to show: it fetches and runs nothing. Links, images and HTML are broken with an
 * invisible space. Text that has none is left as it is, so code such as `a[i](x)` can be copied from it.
 */
export function inert(markdown: string): string {
  const broken = markdown.replace(ACTIVE_SYNTAX, '\u200b');
  return broken !== markdown && isActive(markdown) ? broken : markdown;
}

/** One finding in full, without a heading. */
export function describeFinding(finding: Finding): string {
  return [
    inert(finding.body),
    finding.suggestion !== undefined && `Suggested replacement:\n\n${fenced(finding.suggestion)}`,
    ...finding.opinions.map(({ agent, stance, text }) => `**${inert(agent)}, ${STANCES[stance]}:** ${inert(text)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function describePlace(finding: Finding): string {
  return placeOf(finding) ?? (finding.claimed ? `no location (${finding.claimed} was not found)` : 'no location');
}

export function toMarkdown(report: Report): string {
  const blocks = [`# Review: ${inert(report.title)}`, `**${headline(report)}** · ${inert(report.agents.join(', '))}`];
  if (report.status !== 'complete') blocks.push('> This review did not cover the whole change. It is not an approval.');
  blocks.push(...report.notes.map((note) => `> ${inert(note)}`));
  blocks.push(...report.passes.flatMap((pass) => describePass(pass, report)));

  for (const [state, title] of Object.entries(SECTIONS)) {
    const findings = report.findings.filter((finding) => finding.state === state);
    if (findings.length === 0) continue;
    blocks.push(`## ${title}`);
    if (state === 'open') blocks.push(findings.map(openFinding).join('\n\n'));
    else blocks.push(findings.map((f) => `- ${inert(f.title)} (${inlineCode(describePlace(f))})`).join('\n'));
  }

  blocks.push('## Coverage', `Reviewed: ${count(report.reviewed.length, 'file')}`);
  blocks.push(report.reviewed.map((file) => `- ${inlineCode(file)}`).join('\n'));
  if (report.skipped.length > 0) {
    blocks.push(`Not reviewed: ${count(report.skipped.length, 'file')}`);
    blocks.push(report.skipped.map(({ file, reason }) => `- ${inlineCode(file)}: ${SKIP_REASONS[reason]}`).join('\n'));
  }
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function describePass(pass: PassResult, { passes }: Report): string[] {
  const { agent, failure, summary } = pass;
  const own = passes.filter((other) => other.agent === agent);
  const who = inert(own.length > 1 ? `${agent}, pass ${own.indexOf(pass) + 1}` : agent);
  if (!failure) return summary ? [passes.length > 1 ? `**${who}:** ${inert(summary)}` : inert(summary)] : [];
  const reason = inert([failure.title, failure.advice].filter(Boolean).join(' '));
  return [`**${who} did not finish:** ${reason}`, failure.detail ? fenced(failure.detail) : ''];
}

function openFinding(finding: Finding): string {
  const facts = [`**${finding.severity}**`, inlineCode(describePlace(finding)), inert(attribution(finding))];
  if (finding.earlier) facts.push(EARLIER[finding.earlier]);
  return [`### ${inert(finding.title)}`, facts.join(' · '), describeFinding(finding)].filter(Boolean).join('\n\n');
}
