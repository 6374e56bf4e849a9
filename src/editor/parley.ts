import type * as vscode from 'vscode';
import type { Sessions } from '../agents/sessions.ts';
import type { EditorLauncher } from './agents/launcher.ts';
import type { Chats } from './chat/chats.ts';

/** What every feature is given. */
export interface Parley {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  launcher: EditorLauncher;
  sessions: Sessions;
  chats: Chats;
}
