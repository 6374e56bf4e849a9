import fs from 'node:fs';
import path from 'node:path';
import type * as vscode from 'vscode';
import { foldersBeside } from '../../agents/paths.ts';
import { resolveProfiles } from '../../agents/profiles/profile.ts';
import type { ChatSetup } from '../../chats/open-chats.ts';
import { FailureError } from '../../model/failure.ts';
import { emptyThread, type SessionOption, type Thread } from '../../model/thread.ts';
import { currentFolders, workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { agentFor } from '../settings.ts';

export type Folders = Pick<ChatSetup, 'cwd' | 'folders'>;

export type ChatHome = Omit<Parley, 'chats'>;

interface Remembered {
  setting: string;
  choices: Thread['meta']['picked'];
}

const key = (agent: string): string => `picked.1.${agent}`;

/** A new chat starts with the model and effort last picked for its agent, but always in the mode that asks. */
export function newChatSetup(home: ChatHome, agent = agentFor('chat'), given?: Folders): ChatSetup {
  const place = given ?? (workspaceFolders().length > 0 ? currentFolders() : { cwd: scratchFolder(home.context) });
  const thread = emptyThread(agent, place.cwd);
  thread.meta.picked = remembered(home, agent).choices;
  return { agent, thread, ...place };
}

export function storedChatSetup({ meta: { agent, cwd } }: Thread): ChatSetup {
  return { agent, cwd, folders: foldersBeside(cwd, workspaceFolders()) };
}

export async function rememberChoice(
  home: ChatHome,
  agent: string,
  option: SessionOption,
  value: string | boolean,
): Promise<void> {
  if (option.category !== 'model' && option.category !== 'thought_level') return;
  const { setting, choices } = remembered(home, agent);
  await home.context.globalState.update(key(agent), { setting, choices: { ...choices, [option.id]: value } });
}

/** Choices last until the settings name another model for the agent, which is then the later wish. */
function remembered({ context, launcher }: ChatHome, agent: string): Remembered {
  const profile = resolveProfiles(launcher.host.settings().agents, launcher.host.installed()).get(agent);
  const isSound = profile && !(profile instanceof FailureError);
  const setting = isSound ? profile.model || (profile.vertex ? launcher.host.settings().vertex.model : '') : '';
  const stored = context.globalState.get<Remembered>(key(agent));
  return stored?.setting === setting ? stored : { setting, choices: {} };
}

/** With no folder open, an agent still needs one to work in, and the home folder is too much to hand it. */
function scratchFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  const folder = path.join(globalStorageUri.fsPath, 'scratch');
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}
