import * as vscode from 'vscode';
import type { Failure, Remedy } from '../model/failure.ts';
import { inNotification, shorten } from './plain-text.ts';

/** The remedies that need no chat. */
const COMMANDS: Partial<Record<Remedy, { title: string; command: string; argument?: string }>> = {
  install: { title: 'Install', command: 'parley.installAgent' },
  signIn: { title: 'Sign In', command: 'parley.signIn' },
  setUpVertex: { title: 'Set Up Vertex AI', command: 'parley.setUpVertex' },
  cloudLogin: { title: 'Log In to Google Cloud', command: 'parley.cloudLogin' },
  openSettings: { title: 'Open Settings', command: 'workbench.action.openSettings', argument: 'parley.' },
  trustWorkspace: { title: 'Manage Workspace Trust', command: 'workbench.trust.manage' },
  showLog: { title: 'Show Log', command: 'parley.showLog' },
};

/** True if the cause has been dealt with, so that trying again makes sense. */
export async function runRemedy(remedy: Remedy, agent?: string): Promise<boolean> {
  const known = COMMANDS[remedy];
  return known !== undefined && (await vscode.commands.executeCommand(known.command, known.argument ?? agent)) === true;
}

export async function showFailure({ title, advice, remedies }: Failure, agent?: string): Promise<boolean> {
  const buttons = remedies.flatMap((remedy) => (COMMANDS[remedy] ? { title: COMMANDS[remedy].title, remedy } : []));
  const text = inNotification([shorten(title, 600), advice].filter(Boolean).join(' '));
  const chosen = await vscode.window.showErrorMessage(text, ...buttons);
  return chosen !== undefined && runRemedy(chosen.remedy, agent);
}
