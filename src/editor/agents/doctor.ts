import * as vscode from 'vscode';
import { doctor } from '../../agents/doctor/doctor.ts';
import { showText } from '../documents.ts';
import type { Parley } from '../parley.ts';
import { cancellable } from './steps.ts';

export async function showDoctor(parley: Parley): Promise<void> {
  const { appName, remoteName } = vscode.env;
  const editor: [string, string][] = [['Editor', `${appName} ${vscode.version}${remoteName ? ', remote' : ''}`]];
  const report = await cancellable('Doctor', (signal, progress) => doctor(parley, { editor, signal, progress }));
  if (report) await showText('Parley Doctor.md', report);
}
