import { configFailure } from '../config/check.ts';
import type { Env } from '../dialects/dialect.ts';
import type { LauncherHost } from './host.ts';
import { profileOf } from './launcher.ts';
import { draftOf, programOf, requireTrust } from './prepare.ts';
import { findProgram } from './program.ts';

/** A program to run in a terminal. `env` is its whole environment. */
export interface CommandLine {
  command: string;
  args: string[];
  env: Env;
  cwd: string;
}

/** The agent's ordinary command-line program, billed as its profile is. It asks about a repository's config by itself. */
export async function cliOf(agent: string, cwd: string, host: LauncherHost): Promise<CommandLine> {
  requireTrust(host);
  const profile = profileOf(agent, host);
  const { cli } = profile.dialect;
  if (!cli) throw configFailure(`${profile.name} has no command-line program that Parley knows.`);
  const scope = { host, folder: cwd, secrets: [] };
  const draft = await draftOf(profile, { cwd }, scope);
  const own = await findProgram(cli.bin, host);
  const program = own ?? (await programOf(profile, scope));
  const args = [...program.args, ...(own ? [] : [...draft.args, ...cli.throughAdapter]), ...cli.args(draft)];
  return { command: program.command, args, env: { ...draft.env, ...program.env }, cwd };
}
