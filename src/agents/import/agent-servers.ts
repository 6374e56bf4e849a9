// Zed, JetBrains and other VS Code clients all describe an agent as a command, arguments and variables, by name.
import path from 'node:path';
import * as z from 'zod/mini';
import { checked } from '../config/check.ts';
import { builtInPackages, dialectOf, dialects, plainDialect } from '../dialects/index.ts';
import { profileIdOf } from '../install/catalog.ts';
import { idSchema } from '../install/release.ts';
import { envSchema } from '../profiles/profile.ts';
import { isSignInToken, withoutKeys } from './keys.ts';
import { placeProfile, type Present } from './place.ts';
import type { Entry, Proposal } from './proposal.ts';

const serverSchema = z.object({
  type: z.nullish(z.string()),
  command: z.nullish(z.string()),
  args: z.nullish(z.array(z.string())),
  env: z.nullish(envSchema),
  default_model: z.nullish(z.string()),
  default_mode: z.nullish(z.string()),
});

/** `where` names the entry, for errors. */
export async function serverProposal(
  from: string,
  key: string,
  raw: unknown,
  where: string,
  present: Present,
): Promise<Proposal> {
  const server = checked(serverSchema, raw, where);
  const { command, args, env } = withoutEnvProgram(server.command ?? '', server.args ?? [], server.env ?? {});
  const known = command ? undefined : knownAgent(key);
  if (!command && !known && !(server.type === 'registry' && idSchema.safeParse(key).success)) {
    return { from, name: key, skipped: 'It names no program. Look for it in Install Agent' };
  }

  const registryId = command ? undefined : (known?.product?.registryId ?? key);
  const dialect = known ?? dialectOf(command, args) ?? plainDialect;
  const name = known?.product?.name ?? key;
  const tokens = Object.keys(env).filter((variable) => isSignInToken(variable, dialect));
  for (const token of tokens) delete env[token];
  const notes = tokens.map((token) => `${token} is left out: use Sign In.`);
  // Another client's mode may approve everything, and Parley starts an agent in the mode that asks.
  if (server.default_mode) notes.push(`The mode "${server.default_mode}" is left out.`);

  const changes: Entry = {
    ...(command && { command, args }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(server.default_model && { model: server.default_model }),
  };
  const available = [
    ...builtInPackages.map((product) => product.registryId),
    ...present.host.installed().map(({ id }) => id),
  ];
  const install = registryId && !available.includes(registryId) ? registryId : undefined;
  if (Object.keys(changes).length === 0)
    return { from, name, install, notes, skipped: install ? undefined : 'Parley has it already' };

  const entry: Entry = { ...(registryId && { extends: profileIdOf(registryId) }), ...changes };
  const label = hasKey(entry) ? `${name} (API key)` : name;
  const placed = await placeProfile(from, label, (id) => withoutKeys({ name: label, ...entry }, id), present);
  return { name: placed.profile?.entry.name ?? label, install: placed.skipped ? undefined : install, notes, ...placed };
}

/** An entry with no command adjusts one of the client's own agents, which go by registry id or by a short name. */
function knownAgent(key: string): (typeof dialects)[number] | undefined {
  return dialects.find(
    ({ product }) =>
      product && [product.registryId, profileIdOf(product.registryId), ...(product.aliases ?? [])].includes(key),
  );
}

/** `env KEY=value program` hides who is billed, so its variables join the others. */
function withoutEnvProgram(
  command: string,
  args: string[],
  env: Record<string, string | null>,
): Required<Pick<Entry, 'command' | 'args' | 'env'>> {
  const count = args.findIndex((arg) => !/^\w+=/.test(arg));
  const program = args[count];
  if (path.basename(command) !== 'env' || !program || program.startsWith('-')) return { command, args, env };
  const pairs = args
    .slice(0, count)
    .map((arg) => [arg.slice(0, arg.indexOf('=')), arg.slice(arg.indexOf('=') + 1)] as const);
  return { command: program, args: args.slice(count + 1), env: { ...env, ...Object.fromEntries(pairs) } };
}

function hasKey({ env = {}, args = [] }: Entry): boolean {
  const names = [...Object.keys(env).filter((name) => env[name]), ...args.map((arg) => arg.replace(/=.*/s, ''))];
  return names.some((name) => /(API[_-]?KEY|AUTH_TOKEN)$/i.test(name));
}
