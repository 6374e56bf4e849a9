import * as vscode from 'vscode';
import { REMEDY_TITLES, type Failure, type Remedy } from '../model/failure.ts';
import { inNotification, shorten } from './plain-text.ts';

/** The remedies that need no chat. */
const COMMANDS: Partial<Record<Remedy, { command: string; argument?: string }>> = {
  install: { command: 'parley.installAgent' },
  signIn: { command: 'parley.signIn' },
  setUpVertex: { command: 'parley.setUpVertex' },
  cloudLogin: { command: 'parley.cloudLogin' },
  openSettings: { command: 'workbench.action.openSettings', argument: 'parley.' },
  openFolder: { command: 'vscode.openFolder' },
  trustWorkspace: { command: 'workbench.trust.manage' },
  showLog: { command: 'parley.showLog' },
};

/** True if the cause has been dealt with, so that trying again makes sense. */
export async function runRemedy(remedy: Remedy, agent?: string): Promise<boolean> {
  const known = COMMANDS[remedy];
  return known !== undefined && (await vscode.commands.executeCommand(known.command, known.argument ?? agent)) === true;
}

export async function showFailure({ title, advice, remedies }: Failure, agent?: string): Promise<boolean> {
  const buttons = remedies.flatMap((remedy) => (COMMANDS[remedy] ? { title: REMEDY_TITLES[remedy], remedy } : []));
  const text = inNotification([shorten(title, 600), advice].filter(Boolean).join(' '));
  const chosen = await vscode.window.showErrorMessage(text, ...buttons);
  return chosen !== undefined && runRemedy(chosen.remedy, agent);
}
