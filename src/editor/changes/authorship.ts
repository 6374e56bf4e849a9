// Tells a document that is saved for an agent from one that the user saves.
import type * as vscode from 'vscode';

type Listener = (document: vscode.TextDocument) => Promise<void>;

const writing = new Set<string>();
let beforeAgentWrite: Listener | undefined;

/** Runs `write`, which edits and saves the document, or creates the file, on an agent's behalf. */
export async function asAgent<T>(target: vscode.TextDocument | vscode.Uri, write: () => Promise<T>): Promise<T> {
  if ('uri' in target) await beforeAgentWrite?.(target);
  const key = ('uri' in target ? target.uri : target).toString();
  writing.add(key);
  try {
    return await write();
  } finally {
    writing.delete(key);
  }
}

export function isAgentWriting(uri: vscode.Uri): boolean {
  return writing.has(uri.toString());
}

export function onBeforeAgentWrite(listener: Listener): void {
  beforeAgentWrite = listener;
}
