// Resolves built-in agents, installed agents and `parley.agents` into profiles.
import * as z from 'zod/mini';
import { FailureError } from '../../model/failure.ts';
import { checked, configFailure, isRecord } from '../config/check.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { builtIns, dialectOf, dialects, plainDialect } from '../dialects/index.ts';
import { mergeEnv } from './env-names.ts';
import type { InstalledAgent } from './host.ts';

export interface Profile {
  id: string;
  name: string;
  dialect: Dialect;
  command: string;
  args: string[];
  /** Before variables are expanded. Null unsets. */
  env: Record<string, string | null>;
  vertex: boolean;
  mode?: string;
  model?: string;
  allowedModels: string[];
}

const text = z.string().check(z.minLength(1, 'must not be empty'));

/** People write numbers and booleans unquoted. */
export const envSchema = z.record(
  z.string(),
  z.nullable(z.pipe(z.union([z.string(), z.number(), z.boolean()], 'expected text or null'), z.transform(String))),
);

// Strict, because a misspelt field could leave the wrong account paying.
const entrySchema = z.partial(
  z.strictObject({
    name: text,
    extends: text,
    command: text,
    args: z.array(z.string()),
    env: envSchema,
    vertex: z.boolean(),
    mode: z.string(),
    model: z.string(),
    allowedModels: z.array(z.string()),
  }),
);

/** Every agent by id, each as its profile or as what is wrong with it. */
export function resolveProfiles(setting: unknown, installed: InstalledAgent[]): Map<string, Profile | FailureError> {
  const bases = baseProfiles(installed);
  const entries = new Map(Object.entries(isRecord(setting) ? setting : {}));

  function resolve(id: string, chain: string[]): Profile {
    const where = `parley.agents.${id}`;
    const own = bases.get(id);
    if (own && !entries.has(id)) return own;
    const { extends: parent, ...entry } = checked(entrySchema, entries.get(id), where);
    let base = own;
    if (parent !== undefined && !(own && parent === id)) {
      if (chain.includes(parent)) throw wrong(`${where}.extends leads back to itself.`);
      if (!bases.has(parent) && !entries.has(parent)) throw wrong(`${where}.extends: there is no agent "${parent}".`);
      base = resolve(parent, [...chain, parent]);
    }
    const command = entry.command ?? base?.command;
    if (!command) throw wrong(`${where} needs a command, or an agent that it extends.`);
    const args = entry.args ?? base?.args ?? [];
    const dialect = dialectOf(command, args) ?? base?.dialect ?? plainDialect;
    const vertex = entry.vertex ?? base?.vertex ?? false;
    if (vertex && !dialect.vertexEnv) throw wrong(`${where}.vertex: Parley cannot put this agent on Vertex AI.`);
    const name = entry.name ?? own?.name ?? id;
    return {
      allowedModels: [],
      ...base,
      ...entry,
      id,
      name,
      command,
      args,
      dialect,
      vertex,
      env: mergeEnv(base?.env, entry.env),
    };
  }

  const profiles = new Map<string, Profile | FailureError>();
  for (const id of new Set([...bases.keys(), ...entries.keys()])) {
    try {
      profiles.set(id, resolve(id, [id]));
    } catch (error) {
      if (!(error instanceof FailureError)) throw error;
      profiles.set(id, error);
    }
  }
  return profiles;
}

function baseProfiles(installed: InstalledAgent[]): Map<string, Profile> {
  const bases = new Map<string, Profile>();
  for (const { dialect, ...builtIn } of builtIns) {
    const { bin = '', args = [], registryId } = dialect.product ?? {};
    const copy = installed.find(({ id }) => id === registryId);
    bases.set(builtIn.id, { command: bin, args, env: {}, ...copy, ...builtIn, dialect, allowedModels: [] });
  }
  for (const agent of installed) {
    if (bases.has(agent.id) || builtIns.some(({ dialect }) => dialect.product?.registryId === agent.id)) continue;
    const listed = dialects.find(({ product }) => product?.registryId === agent.id);
    const dialect = listed ?? dialectOf(agent.command, agent.args) ?? plainDialect;
    bases.set(agent.id, { ...agent, dialect, vertex: false, allowedModels: [] });
  }
  return bases;
}

function wrong(title: string): FailureError {
  return configFailure(title, undefined, ['openSettings']);
}
