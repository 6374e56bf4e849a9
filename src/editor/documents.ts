// Read-only documents for text that has no file: a proposed edit, a whole command, a tool's output.
import path from 'node:path';
import * as vscode from 'vscode';

const SCHEME = 'parley-text';
const held = new Map<string, { text: string; tabTitle?: string; wasShown: boolean }>();
let serial = 0;

export function registerDocuments(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => held.get(query)?.text,
    }),
    // Changing a document's language closes it and opens it again, so only a closed tab frees its text.
    vscode.window.tabGroups.onDidChangeTabs(forgetClosed),
  );
}

/**
 * The name's extension picks the language. A preview or a diff of several files does not say which documents it
 * shows, so for those give `tabTitle`, a part of the tab's title.
 */
export function virtualUri(name: string, text: string, tabTitle?: string): vscode.Uri {
  const query = String(++serial);
  held.set(query, { text, tabTitle, wasShown: false });
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path.basename(name)}`, query });
}

export async function showText(name: string, text: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
  await vscode.window.showTextDocument(virtualUri(name, text), { preview: true, ...options });
}

function forgetClosed(): void {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const uris = tabs.flatMap(({ input }) => urisOf(input)).filter(({ scheme }) => scheme === SCHEME);
  const shown = new Set(uris.map(({ query }) => query));
  for (const [query, document] of held) {
    const { tabTitle } = document;
    if (shown.has(query) || (tabTitle && tabs.some(({ label }) => label.includes(tabTitle)))) document.wasShown = true;
    else if (document.wasShown) held.delete(query);
  }
}

function urisOf(input: unknown): vscode.Uri[] {
  if (input instanceof vscode.TabInputText) return [input.uri];
  return input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [];
}
