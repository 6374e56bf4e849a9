// Shows open hunks in the editor itself: tinted lines, the removed text on hover, and Keep and Undo above each.
import * as vscode from 'vscode';
import { splitLines } from '../../snapshots/lines.ts';
import type { OpenHunk, OpenHunks } from './open-hunks.ts';

const TYPING_MS = 150;
const MAX_HOVER_LINES = 200;

export class InlineChanges implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private timer?: NodeJS.Timeout;
  private readonly subscriptions: vscode.Disposable;

  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.insertedLineBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.addedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: '1px 0 0',
    borderStyle: 'solid',
    borderColor: new vscode.ThemeColor('editorGutter.deletedBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.deletedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });

  constructor(private readonly hunks: OpenHunks) {
    const soon = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.decorateAll(), TYPING_MS);
    };
    this.subscriptions = vscode.Disposable.from(
      this.added,
      this.removed,
      this.lensesChanged,
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorateAll()),
      vscode.window.onDidChangeActiveTextEditor(() => this.decorateAll()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === 'file' && soon()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('parley.changes') && this.refresh(),
      ),
    );
    this.decorateAll();
  }

  refresh(): void {
    this.lensesChanged.fire();
    this.decorateAll();
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    return (await this.shownIn(document)).flatMap((hunk) => {
      const range = rangeOf(document, hunk);
      const lens = (title: string, command: string, tooltip: string): vscode.CodeLens =>
        new vscode.CodeLens(new vscode.Range(range.start, range.start), {
          title,
          command,
          tooltip,
          arguments: [hunk.selection],
        });
      const counts = `+${hunk.end - hunk.start} −${splitLines(hunk.removed.toString('latin1')).length}`;
      return [
        lens('$(check)\u00a0Keep', 'parley.keepChange', 'Keep this change by the agent'),
        lens('$(discard)\u00a0Undo', 'parley.undoChange', 'Undo this change by the agent'),
        lens(counts, 'parley.showChange', 'Compare with the file before the turn'),
      ];
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async shownIn(document: vscode.TextDocument): Promise<OpenHunk[]> {
    return vscode.workspace.getConfiguration('parley.changes').get('showInEditor', true) ? this.hunks.in(document) : [];
  }

  private decorateAll(): void {
    if (!vscode.window.activeTextEditor) void setHasChanges(false);
    void Promise.allSettled(vscode.window.visibleTextEditors.map((editor) => this.decorate(editor)));
  }

  private async decorate(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const hunks = await this.shownIn(document);
    const marks = await Promise.all(
      hunks.map(async (hunk) => ({
        hunk,
        range: rangeOf(document, hunk),
        hoverMessage: await removedText(document, hunk),
      })),
    );
    editor.setDecorations(
      this.added,
      marks.filter(({ hunk }) => hunk.end > hunk.start),
    );
    editor.setDecorations(
      this.removed,
      marks.filter(({ hunk }) => hunk.end === hunk.start),
    );
    if (editor === vscode.window.activeTextEditor) await setHasChanges(hunks.length > 0);
  }
}

function setHasChanges(has: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand('setContext', 'parley.editorHasChanges', has);
}

export function rangeOf(document: vscode.TextDocument, { start, end }: OpenHunk): vscode.Range {
  const line = (number: number): vscode.Range => document.lineAt(Math.min(number, document.lineCount - 1)).range;
  return line(start).union(line(Math.max(start, end - 1)));
}

async function removedText(
  document: vscode.TextDocument,
  { removed }: OpenHunk,
): Promise<vscode.MarkdownString | undefined> {
  if (removed.length === 0) return undefined;
  const lines = splitLines(await vscode.workspace.decode(removed, { encoding: document.encoding }));
  const shown = lines.slice(0, MAX_HOVER_LINES).map((line) => `- ${line.replaceAll('\r', '').trimEnd()}`);
  if (lines.length > shown.length) shown.push('…');
  return new vscode.MarkdownString('Before the agent’s change:').appendCodeblock(shown.join('\n'), 'diff');
}
