import * as vscode from 'vscode';

/** Asks for an MCP server's `${input:…}` once, and keeps the answer in SecretStorage. */
export async function storedInput(
  secrets: vscode.SecretStorage,
  { id, description, password }: { id: string; description: string; password: boolean },
): Promise<string | undefined> {
  const key = `parley.input.${id}`;
  const stored = await secrets.get(key);
  if (stored !== undefined) return stored;
  const value = await vscode.window.showInputBox({
    title: 'MCP Server Input',
    placeHolder: description,
    password,
    ignoreFocusOut: true,
  });
  if (value !== undefined) await secrets.store(key, value);
  return value;
}
