import fs from 'node:fs';
import path from 'node:path';
import type * as vscode from 'vscode';
import type { ChatSetup } from '../../chats/open-chats.ts';
import { emptyThread, type SessionOption, type Thread } from '../../model/thread.ts';
import { currentFolders, workspaceFolders } from '../folders.ts';
import { agentFor } from '../settings.ts';

export type Folders = Pick<ChatSetup, 'cwd' | 'folders'>;

const key = (agent: string): string => `picked.1.${agent}`;

/** A new chat starts with the model and effort last picked for its agent, but always in the mode that asks. */
export function newChatSetup(context: vscode.ExtensionContext, agent = agentFor('chat'), given?: Folders): ChatSetup {
  const place = given ?? (workspaceFolders().length > 0 ? currentFolders() : { cwd: scratchFolder(context) });
  const thread = emptyThread(agent, place.cwd);
  thread.meta.picked = context.globalState.get(key(agent), {});
  return { agent, thread, ...place };
}

export function storedChatSetup({ meta: { agent, cwd } }: Thread): ChatSetup {
  const folders = workspaceFolders();
  return { agent, cwd, folders: folders.includes(cwd) ? folders.filter((folder) => folder !== cwd) : [] };
}

export async function rememberChoice(
  { globalState }: vscode.ExtensionContext,
  agent: string,
  option: SessionOption,
  value: string | boolean,
): Promise<void> {
  if (option.category !== 'model' && option.category !== 'thought_level') return;
  await globalState.update(key(agent), { ...globalState.get<object>(key(agent)), [option.id]: value });
}

/** With no folder open, an agent still needs one to work in, and the home folder is too much to hand it. */
function scratchFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  const folder = path.join(globalStorageUri.fsPath, 'scratch');
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}
