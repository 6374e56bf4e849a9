import * as vscode from 'vscode';
import { credentialsState, GCLOUD_INSTALL, gcloudLine } from '../../agents/profiles/gcloud.ts';
import { configFailure } from '../../agents/config/check.ts';
import type { Parley } from '../parley.ts';
import { cancellable, runInTerminal, tell } from './steps.ts';

export async function cloudLogin(parley: Parley): Promise<boolean> {
  const done = await runLogin(parley);
  if (done) tell('Logged in to Google Cloud.');
  return done;
}

async function runLogin({ launcher }: Parley): Promise<boolean> {
  const { host } = launcher;
  if (host.env.GOOGLE_APPLICATION_CREDENTIALS) {
    const title = `GOOGLE_APPLICATION_CREDENTIALS names ${host.env.GOOGLE_APPLICATION_CREDENTIALS}, so a gcloud login would not be used.`;
    throw configFailure(title, 'Renew that file, or unset the variable and restart the editor.', []);
  }
  // A browser would open on the remote machine, where nobody sees it.
  const line = await gcloudLine(host, [
    'auth',
    'application-default',
    'login',
    ...(vscode.env.remoteName ? ['--no-launch-browser'] : []),
  ]);
  if (!line) {
    const message =
      'Logging in to Google Cloud needs gcloud, which is not on the PATH. Install it, then restart the editor.';
    void vscode.window
      .showWarningMessage(message, 'Get gcloud')
      .then((answer) => answer && vscode.env.openExternal(vscode.Uri.parse(GCLOUD_INSTALL)));
    return false;
  }
  const done = await runInTerminal('Google Cloud Login', line);
  if (done) launcher.refresh();
  return done;
}

/** Checks Application Default Credentials, and offers their login if they do not work. */
export async function ensureCredentials(parley: Parley): Promise<boolean> {
  const state = await cancellable('Checking your Google Cloud credentials', (signal) =>
    credentialsState(parley.launcher.host, signal),
  );
  if (!state) return false;
  if (state === 'working' || state === 'unchecked') return true;
  const problem = state === 'missing' ? 'this machine has none' : 'yours no longer work';
  const answer = await vscode.window.showWarningMessage(
    `Vertex AI needs Application Default Credentials, and ${problem}.`,
    'Log In',
  );
  return answer !== undefined && runLogin(parley);
}
