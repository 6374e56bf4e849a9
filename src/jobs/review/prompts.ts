// Puts the prompts together. Their wording is in prompts/.
import { count } from '../../model/format.ts';
import type { FileDiff } from '../../model/review/file-diff.ts';
import { describePlace } from '../../model/review/markdown.ts';
import type { Finding } from '../../model/review/report.ts';
import { fenced } from '../../model/transcript.ts';
import { fill } from '../fill.ts';
import adversarial from './prompts/adversarial.md';
import answer from './prompts/answer.md';
import change from './prompts/change.md';
import crossCheckAnswer from './prompts/cross-check-answer.md';
import crossCheck from './prompts/cross-check.md';
import dismissed from './prompts/dismissed.md';
import earlier from './prompts/earlier.md';
import fix from './prompts/fix.md';
import focus from './prompts/focus.md';
import guidelines from './prompts/guidelines.md';
import otherFiles from './prompts/other-files.md';
import review from './prompts/review.md';
import surroundings from './prompts/surroundings.md';

export interface Guideline {
  file: string;
  text: string;
}

/** What every pass of one review is told. */
export interface Brief {
  adversarial?: boolean;
  focus?: string;
  description: string;
  guidelines: Guideline[];
  /** Every changed file, reviewed or not. */
  files: string[];
  earlier: Finding[];
}

/** These lists only help a reviewer; coverage and matching do not depend on them, so they can be cut. */
const MAX_LISTED = 100;

function join(sections: (string | false | undefined)[]): string {
  const text = sections.flatMap((section) => (section ? [section.trim()] : [])).join('\n\n');
  // A part that was cut to length may end in half a character, which a strict JSON parser refuses.
  return text.toWellFormed();
}

function list<Item>(items: Item[], describe: (item: Item) => string): string {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED).map(describe), ...more].map((line) => `- ${line}`).join('\n');
}

/** Every line of a diff starts with a gutter, so nothing in a file can pass for the closing tag. */
function changeSection(description: string, diffs: FileDiff[]): string {
  const files = diffs.map(({ file, change, lines }) =>
    [`<file path=${JSON.stringify(file)} change=${JSON.stringify(change)}>`, ...lines, '</file>'].join('\n'),
  );
  return fill(change, { description, diff: files.join('\n\n') });
}

function inBrief(finding: Finding): string {
  const { id, title, body } = finding;
  return `id ${id}, ${describePlace(finding)}: ${title}. ${body.replace(/\s+/g, ' ').slice(0, 300)}`;
}

export function reviewPrompt(brief: Brief, pass: FileDiff[]): string {
  const own = new Set(pass.map(({ file }) => file));
  const others = brief.files.filter((file) => !own.has(file));
  const elsewhere = new Set(others);
  const known = brief.earlier.filter(({ location }) => !location || !elsewhere.has(location.file));
  const findingsSection = (template: string, state: Finding['state']): string | false => {
    const findings = known.filter((finding) => finding.state === state);
    return findings.length > 0 && fill(template, { findings: list(findings, inBrief) });
  };
  const isOver = (file: string, path: string): boolean =>
    file.startsWith('/') || path.startsWith(file.slice(0, file.lastIndexOf('/') + 1));
  const rules = brief.guidelines
    .filter(({ file }) => [...own].some((path) => isOver(file, path)))
    .map(({ file, text }) => `${JSON.stringify(file)}:\n\n${fenced(text.trim(), 'markdown')}`);
  return join([
    brief.adversarial ? adversarial : review,
    surroundings,
    rules.length > 0 && fill(guidelines, { guidelines: rules.join('\n\n') }),
    changeSection(brief.description, pass),
    others.length > 0 && fill(otherFiles, { files: list(others, (file) => JSON.stringify(file)) }),
    findingsSection(earlier, 'open'),
    findingsSection(dismissed, 'dismissed'),
    brief.focus?.trim() && fill(focus, { focus: brief.focus }),
    answer,
  ]);
}

function findingSection(finding: Finding, heading: string): string {
  return join([
    `## ${heading}: ${finding.title}`,
    `Severity ${finding.severity}, ${describePlace(finding)}`,
    finding.body,
    finding.suggestion !== undefined && `Suggested replacement:\n\n${fenced(finding.suggestion)}`,
  ]);
}

/** The findings get the ids 1, 2 and so on. Who raised them is left out, so that it cannot sway the answer. */
export function crossCheckPrompt(description: string, findings: Finding[], diffs: FileDiff[]): string {
  return join([
    fill(crossCheck, {
      findings: join(findings.map((finding, index) => findingSection(finding, `Finding ${index + 1}`))),
    }),
    surroundings,
    diffs.length > 0 && changeSection(description, diffs),
    crossCheckAnswer,
  ]);
}

/** Its first line is the rescue's title. */
export function fixPrompt(findings: Finding[]): string {
  const subject = findings.length === 1 ? `“${findings[0]!.title}”` : count(findings.length, 'review finding');
  return fill(fix, {
    subject,
    findings: join(findings.map((finding, index) => findingSection(finding, String(index + 1)))),
  });
}
