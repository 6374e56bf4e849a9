import path from 'node:path';
import * as vscode from 'vscode';
import type { ConsentHost, ConsentRequest } from '../../agents/config/consent.ts';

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

/** A notification and not a dialog: an agent may start while the user types, and Enter must not answer. */
async function ask({ agent, purpose, files }: ConsentRequest): Promise<boolean> {
  const list = files.map(({ file, keys }) => {
    const name = vscode.workspace.asRelativePath(file);
    return keys.length > 0 ? `${name} (${keys.slice(0, 5).join(', ')}${keys.length > 5 ? ', …' : ''})` : name;
  });
  const subject = purpose === 'mcp' ? 'MCP servers' : 'agent config';
  const state = files.some(({ changed }) => changed) ? `has changed its ${subject}` : `has its own ${subject}`;
  const message = `This repository ${state}, which can run programs: ${list.join('; ')}. Let ${agent} use it?`;
  for (;;) {
    const answer = await vscode.window.showWarningMessage(withoutLinks(message), 'Allow', 'Show', 'Don’t Allow');
    if (answer !== 'Show') return answer === 'Allow';
    for (const { file } of files) {
      const uri = vscode.Uri.file(file);
      if (file.endsWith(path.sep)) await vscode.commands.executeCommand('revealInExplorer', uri);
      else await vscode.window.showTextDocument(uri, { preview: false });
    }
  }
}

function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}
