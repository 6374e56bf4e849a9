// Keys and other secrets that the user types. They go to SecretStorage, and the settings hold only their names.
import * as vscode from 'vscode';
import type { Profile } from '../../agents/profiles/profile.ts';
import { secretKey, secretNames } from '../../agents/profiles/variables.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { editProfile, makeDefault, tell } from './steps.ts';
import { pickOrType } from './pick-or-type.ts';

export async function askSecret(
  { context, launcher }: Parley,
  name: string,
  title = `Secret "${name}"`,
): Promise<boolean> {
  const value = await vscode.window.showInputBox({
    title: inLabel(title),
    prompt: 'It is kept in the editor’s secret storage, not in your settings.',
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : 'Paste or type the value.'),
  });
  if (!value) return false;
  await context.secrets.store(secretKey(name), value.trim());
  launcher.refresh();
  return true;
}

export async function setSecret(parley: Parley): Promise<void> {
  const { agents, mcpServers } = parley.launcher.host.settings();
  const name = await pickOrType({
    title: 'Set Secret',
    placeholder: 'Name the secret. Your settings can then use it as ${secret:NAME}.',
    pattern: /^[^\s${}]+$/,
    rule: 'A name has no spaces, braces or $',
    suggestions: [secretNames([agents, mcpServers]).map((value) => ({ value }))],
  });
  if (name && (await askSecret(parley, name)))
    tell(`The secret is stored. Use it as \${secret:${name}} in parley.agents or parley.mcpServers.`);
}

/** Asks for an API key. Resolves to the profile that is now billed to it. */
export async function addKey(parley: Parley, { id, name, dialect }: Profile): Promise<string | undefined> {
  if (!dialect.key) return undefined;
  const { variable, ownProfile } = dialect.key;
  const secret = `${id}-key`;
  if (!(await askSecret(parley, secret, `API key for ${name}`))) return undefined;

  const target = ownProfile ? secret : id;
  const base = ownProfile ? { name: `${name} (API key)`, extends: id } : {};
  await editProfile(target, (entry) => ({
    ...base,
    ...entry,
    env: { ...(entry.env as object), [variable]: `\${secret:${secret}}` },
  }));
  if (ownProfile) {
    await makeDefault(parley, target);
    tell(`New chats use ${base.name}, which is billed to your key. ${name} keeps its own sign-in.`);
  }
  return target;
}

/** Deletes a profile's secrets. A key that `addKey` put in the profile itself is taken out, so that it can sign in another way. */
export async function removeKeys(
  { context, launcher }: Parley,
  { id, dialect, env }: Profile,
  names: string[],
): Promise<void> {
  for (const name of names) await context.secrets.delete(secretKey(name));
  const variable = dialect.key?.variable;
  if (variable && !dialect.key?.ownProfile && env[variable] === `\${secret:${id}-key}`) {
    await editProfile(id, (entry) => ({ ...entry, env: { ...(entry.env as object), [variable]: undefined } }));
  }
  launcher.refresh();
}
