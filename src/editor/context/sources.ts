// What the editor knows, as attachments.
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import { CONTEXT_LIMITS } from '../../model/context/limits.ts';
import { baseName } from '../../model/format.ts';
import { hasSecretName, holdsPrivateKey } from '../../model/review/file-kinds.ts';
import type { Attachment } from '../../model/thread.ts';

const { Error: ERROR, Warning: WARNING } = vscode.DiagnosticSeverity;

export function selectionAttachment({ document, selection }: vscode.TextEditor): Attachment | undefined {
  return selection.isEmpty ? undefined : rangeAttachment(document, selection);
}

export function rangeAttachment(document: vscode.TextDocument, range: vscode.Range): Attachment {
  const first = range.start.line + 1;
  // A selection of whole lines ends at the start of the next.
  const last = Math.max(first, range.end.line + (range.end.character === 0 ? 0 : 1));
  const label = `${baseName(document.uri.path)}:${first}${last > first ? `-${last}` : ''}`;
  const uri = `${document.uri.with({ fragment: '' }).toString()}#L${first}-L${last}`;
  const content = textContent(document.uri, label, document.getText(range), uri);
  return { id: `${uri} ${document.uri.fragment}`, label, icon: 'list-selection', content };
}

/** Long text goes as a link if the agent can read it from disk, and is refused if not. */
export function textContent(
  source: vscode.Uri,
  name: string,
  text: string,
  uri = source.toString(),
): Attachment['content'] {
  if (text.length <= CONTEXT_LIMITS.text) return { type: 'resource', uri, text };
  if (source.scheme === 'file') return { type: 'link', name, uri };
  throw new Error(`${name} is over 100,000 characters and is not a file. Save it, for the agent to read from disk.`);
}

/** Whether text from this document must be sent only if the user asks for that. */
export function isPrivate(document: vscode.TextDocument): boolean {
  return hasSecretName(document.uri.path) || document.languageId === 'dotenv' || holdsPrivateKey(document.getText());
}

export function problemsIn(roots: string[]): { uri: vscode.Uri; problem: vscode.Diagnostic }[] {
  return vscode.languages
    .getDiagnostics()
    .filter(
      ([uri, problems]) =>
        problems.length > 0 && !hasSecretName(uri.path) && roots.some((root) => isInside(root, uri.fsPath)),
    )
    .flatMap(([uri, problems]) => problems.map((problem) => ({ uri, problem })))
    .filter(({ problem }) => problem.severity <= WARNING)
    .sort((a, b) => a.problem.severity - b.problem.severity);
}

export function problemsAttachment(roots: string[]): Attachment | undefined {
  const all = problemsIn(roots);
  if (all.length === 0) return undefined;
  const lines = all.slice(0, CONTEXT_LIMITS.problems).map(({ uri, problem: { range, severity, message, source } }) => {
    const place = `${uri.fsPath}:${range.start.line + 1}:${range.start.character + 1}`;
    return `${place} ${severity === ERROR ? 'error' : 'warning'}: ${message.slice(0, 1000)}${source ? ` (${source})` : ''}`;
  });
  if (all.length > lines.length) lines.push(`and ${all.length - lines.length} more`);
  const text = `Problems that the editor shows:\n${lines.join('\n')}`;
  return { id: 'problems', label: `Problems (${all.length})`, icon: 'warning', content: { type: 'text', text } };
}
