// Tells a document that is saved for an agent from one that the user saves.
import type * as vscode from 'vscode';

/** What an agent's edit made of a document's text. */
export interface Rewrite {
  from: string;
  to: string;
  wasDirty: boolean;
}

/** Called before the edit. What it gives is called once the document is saved. */
type Witness = (document: vscode.TextDocument) => Promise<((rewrite: Rewrite) => Promise<void>) | undefined>;

const writing = new Set<string>();
let witness: Witness | undefined;

/** Runs `write`, which edits and saves the document, or writes the file, on an agent's behalf. */
export async function asAgent(
  target: vscode.TextDocument | vscode.Uri,
  write: () => Promise<Rewrite | void>,
): Promise<void> {
  const key = ('uri' in target ? target.uri : target).toString();
  writing.add(key);
  try {
    const afterwards = 'uri' in target ? await witness?.(target) : undefined;
    const rewrite = await write();
    if (rewrite) await afterwards?.(rewrite);
  } finally {
    writing.delete(key);
  }
}

export function isAgentWriting(uri: vscode.Uri): boolean {
  return writing.has(uri.toString());
}

export function witnessAgentWrites(listener: Witness): void {
  witness = listener;
}
