import * as vscode from 'vscode';
import { Sessions } from '../agents/sessions.ts';
import { editorLauncher } from './agents/launcher.ts';
import { Chats } from './chat/chats.ts';
import { registerDocuments } from './documents.ts';
import { editorFiles } from './editor-files.ts';
import { trackActiveFile } from './folders.ts';
import type { Parley } from './parley.ts';
import { readRules } from './permissions/rules.ts';
import { timeouts } from './settings.ts';

export function createParley(context: vscode.ExtensionContext): Parley {
  const log = vscode.window.createOutputChannel('Parley', { log: true });
  const launcher = editorLauncher(context, log);
  const { version } = context.extension.packageJSON as { version: string };
  const sessions = new Sessions({ launcher, log, version, files: editorFiles, rules: readRules, timeouts });
  context.subscriptions.push(registerDocuments(), trackActiveFile());
  return { context, log, launcher, sessions, chats: new Chats({ context, log, launcher, sessions }) };
}
