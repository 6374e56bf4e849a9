import * as vscode from 'vscode';
import { FailureError } from '../model/failure.ts';

/** Refuses before the user has answered questions in vain. The launcher would refuse the agent in any case. */
export function requireTrust(title: string): void {
  if (!vscode.workspace.isTrusted) throw new FailureError({ cause: 'refused', title, remedies: ['trustWorkspace'] });
}
