// Findings as entries in Problems, with their quick fixes.
import * as vscode from 'vscode';
import { isRefuted, type Severity } from '../../model/review/report.ts';
import type { Board } from './board.ts';
import { canApply, type Mark, rangeOf } from './mark.ts';
import { PROBLEM_SOURCE } from './places.ts';

const { Error: ERROR, Warning: WARNING, Information: INFORMATION } = vscode.DiagnosticSeverity;
const LEVELS: Record<Severity, vscode.DiagnosticSeverity> = {
  critical: ERROR,
  high: ERROR,
  medium: WARNING,
  low: INFORMATION,
};

/** Each call is a message to the window, which is not sent more problems than this in one. */
const PER_CALL = 1000;

export function showProblems(board: Board): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('parley.review');
  let byFile = new Map<string, Mark[]>();

  const draw = (moved?: Mark[]): void => {
    const before = byFile;
    byFile = Map.groupBy(board.open(), ({ uri }) => uri.toString());
    const touched = moved && new Set(moved.map(({ uri }) => uri.toString()));
    let batch: [vscode.Uri, vscode.Diagnostic[] | undefined][] = [];
    let size = 0;
    for (const file of new Set([...before.keys(), ...byFile.keys()])) {
      const marks = byFile.get(file);
      if (touched && !touched.has(file) && marks?.length === before.get(file)?.length) continue;
      if ((size += marks?.length ?? 0) > PER_CALL) {
        collection.set(batch);
        [batch, size] = [[], marks?.length ?? 0];
      }
      batch.push([vscode.Uri.parse(file), marks?.map(diagnosticOf)]);
    }
    collection.set(batch);
  };

  const provideCodeActions = ({ uri }: vscode.TextDocument, { start }: vscode.Range): vscode.CodeAction[] =>
    (byFile.get(uri.toString()) ?? []).filter(({ place }) => rangeOf(place).contains(start)).flatMap(quickFixesOf);

  return vscode.Disposable.from(
    collection,
    board.onDidChange(draw),
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}

function diagnosticOf({ finding, place, indent }: Mark): vscode.Diagnostic {
  const level = isRefuted(finding) ? INFORMATION : LEVELS[finding.severity];
  const diagnostic = new vscode.Diagnostic(rangeOf(place, indent), finding.title, level);
  diagnostic.source = PROBLEM_SOURCE;
  diagnostic.code = isRefuted(finding) ? 'refuted' : finding.severity;
  return diagnostic;
}

function quickFixesOf(mark: Mark): vscode.CodeAction[] {
  const fix = (verb: string, command: string): vscode.CodeAction => ({
    title: `${verb}: ${mark.finding.title}`,
    kind: vscode.CodeActionKind.QuickFix,
    diagnostics: [diagnosticOf(mark)],
    command: { title: verb, command, arguments: [mark.id] },
  });
  return [
    ...(canApply(mark) ? [fix('Apply suggestion', 'parley.applySuggestion')] : []),
    fix('Fix with agent', 'parley.fixFinding'),
    fix('Show finding', 'parley.showFinding'),
    fix('Dismiss finding', 'parley.dismissFinding'),
  ];
}
