// Reads what a reviewer said. Strict about whether there is an answer, lenient about the findings in it:
// a finding in the wrong shape is still a finding.
import * as z from 'zod';
import { lastJsonBlock } from './json-block.ts';
import type { Severity } from './report.ts';

/** A finding as the reviewer gave it, before its location is checked. */
export interface Claim {
  file?: string;
  line?: number;
  endLine?: number;
  severity: Severity;
  title: string;
  body: string;
  suggestion?: string;
}

export interface Answer {
  approved: boolean;
  summary: string;
  claims: Claim[];
  /** The ids of earlier findings that the reviewer saw to be fixed. */
  fixed: string[];
}

export interface Check {
  id: string;
  stance: 'confirmed' | 'refuted' | 'unsure';
  reason: string;
}

const TITLE_LENGTH = 160;
const SEVERITY_WORDS: [Severity, RegExp][] = [
  ['critical', /critical|blocker|p0/i],
  ['high', /high|major|error|p1/i],
  ['low', /low|minor|nit|info|p3/i],
];

const text = z.string().optional().catch(undefined);
const scalar = z.union([z.string(), z.number()]).transform(String);
const lineNumbers = scalar.transform(numbersIn).catch([]);

const claimFields = z.object({
  file: text,
  path: text,
  line: lineNumbers,
  endLine: lineNumbers,
  end_line: lineNumbers,
  severity: text,
  title: text,
  body: text,
  description: text,
  suggestion: text,
});

const answerFields = z.object({
  // The bar is from the format's own example, which is no answer.
  verdict: z.string().refine((verdict) => !verdict.includes('|')),
  summary: text,
  findings: z.array(z.unknown()),
  fixed: z.array(scalar).catch([]),
});

const checkFields = z.object({ checks: z.array(z.object({ id: scalar, verdict: z.string(), reason: text })) });

export function readAnswer(reply: string): Answer | undefined {
  const { data } = answerFields.safeParse(lastJsonBlock(reply, 'findings'));
  if (!data) return undefined;
  return {
    approved: /^approved?$/i.test(data.verdict.trim()),
    summary: data.summary?.trim() ?? '',
    claims: data.findings.map(readClaim),
    fixed: data.fixed,
  };
}

export function readChecks(reply: string): Check[] | undefined {
  return checkFields.safeParse(lastJsonBlock(reply, 'checks')).data?.checks.map(({ id, verdict, reason = '' }) => {
    const word = verdict.trim().toLowerCase();
    return { id, stance: word === 'confirmed' || word === 'refuted' ? word : 'unsure', reason };
  });
}

function readClaim(given: unknown): Claim {
  const fields = claimFields.safeParse(given).data;
  const verbatim = typeof given === 'string' ? given : JSON.stringify(given);
  const body = (fields?.body ?? fields?.description ?? (fields?.title ? '' : verbatim)).trim();
  const title = (fields?.title?.trim() || body || 'Untitled finding').replace(/\s+/g, ' ');
  return {
    file: fields?.file ?? fields?.path,
    line: fields?.line[0],
    endLine: fields?.endLine[0] ?? fields?.end_line[0] ?? fields?.line[1],
    severity: SEVERITY_WORDS.find(([, words]) => words.test(fields?.severity ?? ''))?.[0] ?? 'medium',
    title: title.length > TITLE_LENGTH ? `${title.slice(0, TITLE_LENGTH - 1).toWellFormed()}…` : title,
    body: body || (title.length > TITLE_LENGTH ? title : ''),
    suggestion: fields?.suggestion,
  };
}

/** Reads `12`, `"L12"` and `"12-14"`. A dash is a minus sign only at the start. */
function numbersIn(value: string): number[] {
  return (value.match(/(?:^-)?\d+(?:\.\d+)?/g) ?? []).map(Number);
}
