import { methods } from '@agentclientprotocol/sdk';
import * as vscode from 'vscode';
import type { Launch } from '../../agents/launch.ts';
import { profileOf } from '../../agents/profiles/launcher.ts';
import type { Profile } from '../../agents/profiles/profile.ts';
import { signInSecrets, signInWays, type SignInWay } from '../../agents/profiles/sign-in.ts';
import { secretNames } from '../../agents/profiles/variables.ts';
import { authStatus, neutralPlace, signInLaunch, visit } from '../../agents/profiles/visit.ts';
import { failureOf } from '../../model/failure.ts';
import type { Parley } from '../parley.ts';
import { askQuestion } from '../permissions/question.ts';
import { pickAgent } from '../pick-agent.ts';
import { inLabel } from '../plain-text.ts';
import { ensureCredentials } from './cloud-login.ts';
import { cancellable, runInTerminal, tell } from './steps.ts';
import { addKey, askSecret } from './keys.ts';
import { setUpVertex } from './vertex.ts';

const ICONS: Record<SignInWay['kind'], string> = {
  agent: 'sign-in',
  terminal: 'terminal',
  key: 'key',
  vertex: 'cloud',
};

/** True if the agent is worth trying again. */
export async function signIn(parley: Parley, given?: string): Promise<boolean> {
  const agent = given ?? (await pickAgent(parley, 'Sign In'));
  if (!agent) return false;
  const profile = profileOf(agent, parley.launcher.host);
  if (!(await signInAs(parley, profile))) return false;
  parley.launcher.refresh();
  // Adding a key may have changed the profile.
  tell(outcomeFor(profileOf(agent, parley.launcher.host)));
  return true;
}

function outcomeFor(profile: Profile): string {
  const { name, vertex } = profile;
  if (vertex) return `${name} uses your Google Cloud login.`;
  return signInSecrets(profile).length > 0 ? `${name} uses the key that you stored.` : `Signed in to ${name}.`;
}

async function signInAs(parley: Parley, profile: Profile): Promise<boolean> {
  const { host } = parley.launcher;
  const names = secretNames([profile.env, profile.args]);
  const stored = await Promise.all(names.map((name) => host.secret(name)));
  const missing = names.filter((_, index) => stored[index] === undefined);
  for (const name of missing) if (!(await askSecret(parley, name))) return false;

  const { key, sharedSignIn } = profile.dialect;
  if (profile.vertex)
    return (await ensureCredentials(parley)) && switchMethod(parley, profile.id, sharedSignIn?.vertexMethod);
  if (missing.length > 0) return switchMethod(parley, profile.id, key?.method);

  // A profile with a key is billed to that key, whoever else is signed in.
  const [keyName] = secretNames(key && profile.env[key.variable]);
  if (!keyName) return chooseWay(parley, profile);
  if (await wrongMethod(parley, profile.id)) return switchMethod(parley, profile.id, key?.method);
  return askSecret(parley, keyName, `New API key for ${profile.name}`);
}

async function chooseWay(parley: Parley, profile: Profile): Promise<boolean> {
  const launch = await signInLaunch(parley, profile.id);
  const offer = await cancellable(`Asking ${launch.name} how to sign in`, (signal) =>
    visit(parley, launch, signal, async (connection, handshake) => ({
      ways: signInWays(launch, handshake.authMethods ?? [], vscode.env.remoteName !== undefined),
      status: await authStatus(connection, handshake),
    })),
  );
  if (!offer) return false;
  if (offer.ways.length === 0) {
    tell(`${launch.name} offers no way to sign in from an editor. If it needs one, use its own command-line program.`);
    return false;
  }

  const rows = offer.ways.map((way) => ({
    label: inLabel(way.name),
    description: way.description && inLabel(way.description),
    iconPath: new vscode.ThemeIcon(ICONS[way.kind]),
    way,
  }));
  let placeHolder =
    offer.status?.state === 'authenticated'
      ? 'Already signed in. Choose a way to sign in again.'
      : 'Choose a way to sign in';
  for (;;) {
    const row = await vscode.window.showQuickPick(rows, {
      title: inLabel(`Sign In to ${launch.name}`),
      placeHolder,
      ignoreFocusOut: true,
    });
    if (!row) return false;
    const { way } = row;
    try {
      if (way.kind === 'vertex') return await setUpVertex(parley).then(() => false);
      if (way.kind === 'key') {
        const billed = await addKey(parley, profile);
        return billed === profile.id && (await switchMethod(parley, billed, profile.dialect.key?.method));
      }
      const done =
        way.kind === 'terminal'
          ? await runInTerminal(`Sign In to ${launch.name}`, way.line)
          : await authenticate(parley, launch, way.methodId);
      if (done) return true;
      placeHolder = `${way.name} did not finish. Try again, or choose another way.`;
    } catch (error) {
      const { title, detail = title } = failureOf(error);
      parley.log.warn(`Sign-in to ${launch.name} failed: ${detail}`);
      placeHolder = `${way.name} failed: ${detail.split('\n')[0]}`;
    }
  }
}

/** Each attempt has a process of its own, since ending it is the one sure way to cancel. */
async function authenticate(parley: Parley, launch: Launch, methodId: string): Promise<boolean> {
  const done = await cancellable(`Waiting for you to sign in to ${launch.name}`, (signal, report) =>
    visit(parley, launch, signal, async (connection) => {
      connection.onQuestion = (question, withdrawn) => {
        // It holds the code to type into the page, and the dialog is gone by then.
        if (question.url) report(question.message);
        return askQuestion(`Sign In to ${launch.name}`, question, withdrawn);
      };
      await connection.call((agent) => agent.request(methods.agent.authenticate, { methodId }));
      return true;
    }),
  );
  return done ?? false;
}

/** Whether the agent's remembered sign-in method keeps this profile from starting. */
async function wrongMethod({ launcher }: Parley, agent: string): Promise<boolean> {
  return launcher.prepare(agent, await neutralPlace(launcher.host)).then(
    () => false,
    (error: unknown) => failureOf(error).cause === 'sign-in',
  );
}

async function switchMethod(parley: Parley, agent: string, methodId: string | undefined): Promise<boolean> {
  if (!methodId || !(await wrongMethod(parley, agent))) return true;
  const launch = await signInLaunch(parley, agent);
  const options = { modal: true, detail: launch.dialect.sharedSignIn?.warning };
  const answer = await vscode.window.showWarningMessage(`Switch the sign-in to ${launch.billing}?`, options, 'Switch');
  return answer !== undefined && authenticate(parley, launch, methodId);
}
