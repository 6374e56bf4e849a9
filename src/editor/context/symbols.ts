import * as vscode from 'vscode';
import type { Attachment } from '../../model/thread.ts';
import { rangeAttachment } from './sources.ts';

const { executeCommand } = vscode.commands;

export interface SymbolPlace {
  name: string;
  icon: string;
  uri: string;
  first: number;
  last: number;
}

export interface FoundSymbol {
  label: string;
  description: string;
  icon: string;
  place: SymbolPlace;
}

export async function symbolsMatching(query: string, limit: number): Promise<FoundSymbol[]> {
  const all = await executeCommand<vscode.SymbolInformation[]>('vscode.executeWorkspaceSymbolProvider', query);
  const rank = ({ name }: vscode.SymbolInformation): number =>
    name.length + (name.toLowerCase().startsWith(query.toLowerCase()) ? 0 : 1000);
  return all
    .filter(({ location: { uri } }) => vscode.workspace.getWorkspaceFolder(uri))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, limit)
    .map(({ name, kind, location: { uri, range } }) => {
      const icon = `symbol${vscode.SymbolKind[kind].replace(/[A-Z]/g, '-$&').toLowerCase()}`;
      const place = { name, icon, uri: uri.toString(), first: range.start.line, last: range.end.line };
      return { label: name, description: `${vscode.workspace.asRelativePath(uri)}:${place.first + 1}`, icon, place };
    });
}

export async function symbolAttachment({ name, icon, uri, first, last }: SymbolPlace): Promise<Attachment> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  // Many language servers give only the place of the name here. The outline has the whole definition.
  const outline = await executeCommand<vscode.DocumentSymbol[] | undefined>(
    'vscode.executeDocumentSymbolProvider',
    document.uri,
  );
  const whole = flatten(outline ?? []).find(({ selectionRange }) => selectionRange.start.line === first)?.range;
  const lines = new vscode.Range(whole?.start.line ?? first, 0, Math.max(last, whole?.end.line ?? last) + 1, 0);
  return { ...rangeAttachment(document, document.validateRange(lines)), label: name, icon };
}

function flatten(symbols: vscode.DocumentSymbol[]): vscode.DocumentSymbol[] {
  return symbols.flatMap((symbol) => [symbol, ...flatten(symbol.children ?? [])]);
}
