// The ways in which a profile can sign in.
import type { AuthMethod } from '@agentclientprotocol/sdk';
import type { Launch } from '../launch.ts';
import type { CommandLine } from './cli.ts';
import { mergeEnv } from './env-names.ts';
import type { Profile } from './profile.ts';
import { secretNames } from './variables.ts';

export type SignInWay = { name: string; description?: string } & (
  | { kind: 'agent'; methodId: string }
  | { kind: 'terminal'; line: CommandLine }
  | { kind: 'key' }
  | { kind: 'vertex' }
);

/** The agent's own methods, as Parley can offer them. On a `remote` machine, those that need no browser there come first. */
export function signInWays(launch: Launch, offered: AuthMethod[], remote: boolean): SignInWay[] {
  const { key, sharedSignIn, signsInFromCli, product } = launch.dialect;
  const { command, env, cwd } = launch;
  const ways = offered.flatMap((method): SignInWay | [] => {
    const about = { name: method.name, description: method.description ?? undefined };
    // A gateway's address belongs in a profile, and a key in SecretStorage.
    if (method._meta?.gateway || method.id === key?.method) return [];
    if (method.id === sharedSignIn?.vertexMethod)
      return { kind: 'vertex', name: method.name, description: 'Bill a Google Cloud project' };
    if (!('type' in method) || method.type !== 'terminal') return { kind: 'agent', ...about, methodId: method.id };
    const line = { command, args: [...launch.args, ...(method.args ?? [])], env: mergeEnv(env, method.env), cwd };
    return { kind: 'terminal', ...about, line };
  });
  if (signsInFromCli) {
    const line = { command, args: launch.args.filter((arg) => !product?.args.includes(arg)), env, cwd };
    ways.push({ kind: 'terminal', name: 'In a terminal', description: 'Sign in there, then quit the program', line });
  }
  if (key) {
    const description = key.ownProfile
      ? 'Adds a separate agent that is billed to the key'
      : 'Kept in the editor’s secret storage';
    ways.push({ kind: 'key', name: 'API key', description });
  }
  const needsNoBrowser = (way: SignInWay): number =>
    Number(way.kind === 'terminal' || (way.kind === 'agent' && /device/i.test(way.methodId)));
  return remote ? ways.toSorted((a, b) => needsNoBrowser(b) - needsNoBrowser(a)) : ways;
}

/** The stored secrets that stand in for a profile's sign-in. One for a tool, such as a token for GitHub, does not. */
export function signInSecrets({ dialect, env, args }: Profile): string[] {
  if (dialect.billing && dialect.billing(env) === dialect.billing({})) return [];
  const keys = secretNames(dialect.key && env[dialect.key.variable]);
  return keys.length > 0 ? keys : secretNames([env, args]);
}
