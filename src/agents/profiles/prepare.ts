// From a profile to a launch: trust, environment, program, billing, consent and lock, in that order.
import { FailureError } from '../../model/failure.ts';
import type { Consent } from '../config/consent.ts';
import { findConfig, repositoryFolders } from '../config/repository.ts';
import { resolveLinks } from '../paths.ts';
import type { Draft } from '../dialects/dialect.ts';
import { explain } from '../dialects/explain.ts';
import type { Launch, Place } from '../launch.ts';
import { billingOf, projectOf } from './billing.ts';
import { variableIn } from './env-names.ts';
import { environmentOf } from './environment.ts';
import type { LauncherHost } from './host.ts';
import type { Profile } from './profile.ts';
import { findProgram, type Program } from './program.ts';
import { expand, expandAll, type Scope } from './variables.ts';

export async function prepare(profile: Profile, place: Place, host: LauncherHost, consent: Consent): Promise<Launch> {
  const { id, name, dialect } = profile;
  requireTrust(host);
  const scope: Scope = { host, folder: place.origin ?? place.cwd, secrets: [] };
  const program = await programOf(profile, scope);
  const draft = await draftOf(profile, place, scope);
  const { config } = draft;
  if (!(await consent.obtain({ agent: name, purpose: 'agent' }, config, place))) {
    throw new FailureError({
      cause: 'refused',
      title: `${name} was not started, because this repository’s agent config is not allowed.`,
      advice: 'It can run programs as soon as a chat opens. Read it, then try again to be asked.',
      detail: config.flatMap(({ file, digest }) => (digest ? file : [])).join('\n'),
      remedies: ['retry', 'selectAgent'],
    });
  }
  const gaps = place.lock && (await lock(profile, draft, [...new Set([...place.lock.hidden, ...host.folders()])]));

  const { secrets, withheld } = draft;
  const project = profile.vertex ? projectOf(profile, host) : undefined;
  return {
    agent: id,
    name,
    dialect,
    command: program.command,
    args: [...program.args, ...draft.args],
    env: { ...draft.env, ...program.env },
    cwd: place.cwd,
    secrets,
    billing: billingOf(profile, host),
    withheld,
    mode: (!gaps && profile.mode) || dialect.askingMode,
    model: profile.model || undefined,
    sessionMeta: draft.sessionMeta,
    lock: gaps && { gaps },
    explain: (error) => explain(error, { name, project, withheld, secrets }),
    async mcpServers(capabilities, extra) {
      if (gaps) return { servers: [], leftOut: [] };
      const { serversFor } = await import('../mcp/servers.ts');
      return serversFor({ profile, place, host, consent, secrets }, capabilities, extra);
    },
  };
}

export function requireTrust(host: LauncherHost): void {
  if (!host.trusted()) {
    throw new FailureError({
      cause: 'refused',
      title: 'Agents do not start in an untrusted workspace.',
      advice: 'An agent can run code from the workspace. Trust it to go on.',
      remedies: ['trustWorkspace', 'retry'],
    });
  }
}

/** The environment and arguments, with billing held against every config file that the agent would read. */
export async function draftOf(profile: Profile, place: Place, scope: Scope): Promise<Draft> {
  const { dialect } = profile;
  const { home, storage } = scope.host;
  const args = await expandAll(profile.args, `parley.agents.${profile.id}.args`, scope);
  const folders = await repositoryFolders(place.cwd, home);
  const draft: Draft = {
    ...(await environmentOf(profile, scope)),
    name: profile.name,
    cwd: await resolveLinks(place.cwd),
    onVertex: profile.vertex,
    signingIn: place.signingIn ?? false,
    // A lock keeps the agent from loading the repository's config at all.
    config: place.lock && dialect.lock ? [] : await findConfig(folders, dialect.configSources ?? []),
    home,
    storage,
    folders,
    args,
  };
  await dialect.holdBilling?.(draft);
  return draft;
}

export async function programOf(profile: Profile, scope: Scope): Promise<Program> {
  const { host, folder } = scope;
  const { product } = profile.dialect;
  const where = `parley.agents.${profile.id}`;
  const command = await expand(profile.command, `${where}.command`, scope);
  const ownPath = variableIn(profile.env, 'PATH');
  const searchPath = ownPath ? await expand(ownPath, `${where}.env.PATH`, scope) : undefined;
  const program = await findProgram(command, host, { searchPath, folder, node: product?.node });
  if (program) return program;

  const installable = command === product?.bin || host.installed().some((agent) => agent.command === command);
  const spaces = /\s-/.test(command) ? ' Arguments belong in args, not in command.' : '';
  throw new FailureError({
    cause: 'missing',
    title: installable ? `${profile.name} is not installed.` : `The program for ${profile.name} was not found.`,
    advice: installable
      ? `Parley can install it for you, or use your own ${product?.bin ?? 'copy'} if you put that on the PATH.`
      : `"${command}" is not a program on the PATH or at that path. Correct ${where}.command.${spaces}`,
    remedies: installable ? ['install', 'selectAgent'] : ['openSettings', 'retry'],
  });
}

async function lock({ dialect }: Profile, draft: Draft, hidden: string[]): Promise<string[]> {
  // Launches share a process only when their environments match.
  draft.env.PARLEY_LOCK = draft.cwd;
  if (!dialect.lock) {
    return [
      `Parley knows no read-only lock for ${draft.name}. It works in a copy and its requests are refused, but what it does without asking cannot be stopped.`,
    ];
  }
  return dialect.lock(draft, [
    ...new Set([...hidden, ...(await Promise.all(hidden.map((folder) => resolveLinks(folder))))]),
  ]);
}
