import * as vscode from 'vscode';
import { vertexTerminalAgent } from '../../agents/dialects/index.ts';
import { cliOf } from '../../agents/profiles/cli.ts';
import { profileOf } from '../../agents/profiles/launcher.ts';
import { failureOf } from '../../model/failure.ts';
import { currentFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inNotification } from '../plain-text.ts';
import { terminalOptions } from './steps.ts';
import { setUpVertex } from './vertex.ts';

export async function vertexTerminal(parley: Parley): Promise<vscode.TerminalProfile> {
  const { host } = parley.launcher;
  if (!host.settings().vertex.project) await setUpVertex(parley, vertexTerminalAgent);
  try {
    const cwd = host.folders().length > 0 ? currentFolders().cwd : host.home;
    const line = await cliOf(vertexTerminalAgent, cwd, host);
    const options = terminalOptions(profileOf(vertexTerminalAgent, host).name, line);
    return new vscode.TerminalProfile({ ...options, iconPath: new vscode.ThemeIcon('cloud') });
  } catch (error) {
    // The editor shows the message in a notification of its own.
    const { title, advice = '' } = failureOf(error);
    throw new Error(inNotification(`${title} ${advice}`), { cause: error });
  }
}
