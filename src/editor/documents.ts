// Read-only documents for text that has no file: a proposed edit, a whole command, a tool's output.
import path from 'node:path';
import * as vscode from 'vscode';

const SCHEME = 'parley-text';
const texts = new Map<string, string>();
let serial = 0;

export function registerDocuments(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => texts.get(query),
    }),
    // Changing a document's language closes it and opens it again, so only a closed tab frees its text.
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed)
        for (const uri of urisOf(input)) if (uri.scheme === SCHEME && !isShown(uri)) texts.delete(uri.query);
    }),
  );
}

/** The name's extension picks the language. */
export function virtualUri(name: string, text: string): vscode.Uri {
  const query = String(++serial);
  texts.set(query, text);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path.basename(name)}`, query });
}

export async function showText(name: string, text: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
  await vscode.window.showTextDocument(virtualUri(name, text), { preview: true, ...options });
}

function urisOf(input: unknown): vscode.Uri[] {
  if (input instanceof vscode.TabInputText) return [input.uri];
  return input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [];
}

function isShown({ query }: vscode.Uri): boolean {
  const uris = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap(({ input }) => urisOf(input)));
  return uris.some((uri) => uri.scheme === SCHEME && uri.query === query);
}
