// Checks the place that a reviewer named against the snapshot.
import type { Claim } from './answer.ts';
import type { Finding } from './report.ts';

/** The paths that a reviewer's spelling may stand for, likeliest first. `roots` are folders that it may have prefixed. */
export function spellingsOf(file: string, roots: string[]): string[] {
  const slashed = (path: string): string =>
    path.replaceAll('\\', '/').replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  const path = slashed(file.trim()).replace(/:\d+(?:[-:]\d+)?$/, '');
  const root = roots.map((folder) => `${slashed(folder)}/`).find((prefix) => path.startsWith(prefix));
  const relative = path.slice(root?.length).replace(/^\.\//, '');
  return [
    ...new Set([file, relative, relative.replace(/^[ab]\//, ''), relative.normalize('NFC'), relative.normalize('NFD')]),
  ];
}

/** `found` is the file that the claim names, if the snapshot has it. A wrong place costs a finding only its place. */
export function place(
  { file, line, endLine = line, suggestion, ...claim }: Claim,
  found: { file: string; lineCount: number } | undefined,
): Pick<Finding, 'severity' | 'title' | 'body' | 'location' | 'claimed' | 'suggestion'> {
  const exists = (n: number | undefined): n is number =>
    Number.isInteger(n) && n! >= 1 && n! <= (found?.lineCount ?? 0);
  if (!found || !exists(line)) return { ...claim, claimed: file && (line === undefined ? file : `${file}:${line}`) };
  // With a wrong end, the start still points at the code, but there is no telling what a suggestion would replace.
  if (!exists(endLine) || endLine < line) return { ...claim, location: { file: found.file, line, endLine: line } };
  // Models write "" for "no suggestion" far more often than for "delete these lines".
  return {
    ...claim,
    location: { file: found.file, line, endLine },
    suggestion: suggestion?.trim() ? unfenced(suggestion, found.file) : undefined,
  };
}

function unfenced(suggestion: string, file: string): string {
  if (/\.(?:md|mdx|markdown)$/i.test(file)) return suggestion;
  return /^```\w*\r?\n([^]*)\n```\s*$/.exec(suggestion)?.[1] ?? suggestion;
}
