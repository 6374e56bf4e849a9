import * as vscode from 'vscode';
import { inNotification } from '../plain-text.ts';

/** The keys of this workspace's stored inputs, since SecretStorage cannot list them. */
const INPUTS = 'parley.inputs.v1';

/** Asks for an MCP server's `${input:…}` once, and keeps the answer in SecretStorage. */
export async function storedInput(
  { secrets, workspaceState }: vscode.ExtensionContext,
  { id, description, password }: { id: string; description: string; password: boolean },
): Promise<string | undefined> {
  const key = `parley.input.${id}`;
  const stored = await secrets.get(key);
  if (stored !== undefined) return stored;
  // This comes up unasked. An input box would take the message that the user is typing for the value, and keep it.
  const options = { modal: true, detail: inNotification(description) };
  if (!(await vscode.window.showInformationMessage('An MCP server needs a value.', options, 'Enter It…')))
    return undefined;
  // A placeholder, unlike a prompt, never renders a link.
  const value = await vscode.window.showInputBox({
    title: 'MCP Server Input',
    placeHolder: description,
    password,
    ignoreFocusOut: true,
  });
  if (value === undefined) return undefined;
  await secrets.store(key, value);
  await workspaceState.update(INPUTS, [...workspaceState.get<string[]>(INPUTS, []), key]);
  return value;
}

export async function forgetInputs({ secrets, workspaceState }: vscode.ExtensionContext): Promise<void> {
  for (const key of workspaceState.get<string[]>(INPUTS, [])) await secrets.delete(key);
  await workspaceState.update(INPUTS, undefined);
}
