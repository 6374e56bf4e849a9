import { methods } from '@agentclientprotocol/sdk';
import * as vscode from 'vscode';
import { profileOf } from '../../agents/profiles/launcher.ts';
import { signInSecrets } from '../../agents/profiles/sign-in.ts';
import { signInLaunch, visit } from '../../agents/profiles/visit.ts';
import type { Parley } from '../parley.ts';
import { pickAgent } from '../pick-agent.ts';
import { cancellable, tell } from './steps.ts';
import { removeKeys } from './keys.ts';

export async function signOut(parley: Parley, given?: string): Promise<void> {
  const agent = given ?? (await pickAgent(parley, 'Sign Out'));
  if (!agent) return;
  const profile = profileOf(agent, parley.launcher.host);
  const { name } = profile;
  // Such profiles do not use the agent's own sign-in, which other profiles may.
  if (profile.vertex)
    return tell(`${name} uses your Google Cloud login. To end that, run: gcloud auth application-default revoke`);
  const secrets = signInSecrets(profile);
  const detail =
    secrets.length > 0
      ? `Parley deletes these stored secrets: ${secrets.join(', ')}.`
      : 'This may sign its command-line program out too.';
  if (!(await vscode.window.showWarningMessage(`Sign out of ${name}?`, { modal: true, detail }, 'Sign Out'))) return;

  if (secrets.length > 0) await removeKeys(parley, profile, secrets);
  else if (!(await logOut(parley, agent))) return;
  // A running process would go on with what it has in memory.
  const idle = parley.sessions.all().filter((session) => session.agent === agent && !session.inTurn);
  await Promise.all(idle.map((session) => session.suspend(undefined, true)));
  tell(`Signed out of ${name}.`);
}

async function logOut(parley: Parley, agent: string): Promise<boolean> {
  const launch = await signInLaunch(parley, agent);
  const done = await cancellable(`Signing out of ${launch.name}`, (signal) =>
    visit(parley, launch, signal, async (connection, { agentCapabilities }) => {
      if (!agentCapabilities?.auth?.logout) return false;
      await connection.call((context) => context.request(methods.agent.logout, {}));
      return true;
    }),
  );
  if (done === false) tell(`${launch.name} cannot be signed out from an editor. Use its own command-line program.`);
  return done ?? false;
}
