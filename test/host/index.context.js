// What the tests in this folder share: one window on a git repository, with `fake` as the default agent.
import * as vscode from 'vscode';
import { fakeAgent } from '../support/fake.js';

export const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
export const agent = fakeAgent({ folder: process.env.PARLEY_HOST_AGENT });
export const extension = vscode.extensions.getExtension('parley.parley');
