import path from 'node:path';
import * as vscode from 'vscode';
import type { ConsentHost, ConsentRequest } from '../../agents/config/consent.ts';
import { inNotification, shorten } from '../plain-text.ts';

/** File to digest. The format's version is in the key, so a later format is never misread. */
export const CONSENTS = 'parley.consents.v1';

export function editorConsent(state: vscode.Memento): ConsentHost {
  const stored = (): Record<string, string> => state.get(CONSENTS, {});
  return {
    allowed: (file) => stored()[file],
    allow: async (digests) => state.update(CONSENTS, { ...stored(), ...digests }),
    ask,
  };
}

async function ask({ agent, purpose, files }: ConsentRequest): Promise<boolean | undefined> {
  const list = files.map(({ file, keys }) => {
    const name = vscode.workspace.asRelativePath(file);
    return inNotification(keys.length > 0 ? `${name}: ${shorten(keys.join(', '), 80)}` : name);
  });
  const subject = purpose === 'mcp' ? 'MCP servers' : 'agent config';
  const risk = files.some(({ changed }) => changed)
    ? 'These files have changed since you allowed them, and can run programs on your machine:'
    : 'These files can run programs on your machine as soon as a chat opens:';
  // The dialog may open while the user types, so the button that Enter presses allows nothing.
  const answer = await vscode.window.showWarningMessage(
    inNotification(`Let ${agent} use this repository’s ${subject}?`),
    { modal: true, detail: [risk, '', ...list].join('\n') },
    'Show Files',
    'Allow',
  );
  if (answer !== 'Show Files') return answer === 'Allow';
  for (const { file } of files) {
    const uri = vscode.Uri.file(file);
    if (file.endsWith(path.sep)) await vscode.commands.executeCommand('revealInExplorer', uri);
    // Without the focus, keys that were meant for the chat cannot edit the file.
    else await vscode.window.showTextDocument(uri, { preview: false, preserveFocus: true });
  }
  return undefined;
}
