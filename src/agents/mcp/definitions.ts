// MCP servers as they are written in settings, `.vscode/mcp.json` and `.mcp.json`.
import type { McpServer } from '@agentclientprotocol/sdk';
import path from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import { checked, configFailure, isRecord } from '../config/check.ts';
import { readPlainText } from '../config/read.ts';
import type { Env } from '../dialects/dialect.ts';
import { mergeEnv, variableIn } from '../profiles/env-names.ts';
import { envSchema } from '../profiles/profile.ts';
import { findProgram } from '../profiles/program.ts';
import { expand, expandAll, looksSecret, type Scope } from '../profiles/variables.ts';

export interface Definition {
  name: string;
  /** The setting or file that it comes from. */
  source: string;
  entry: unknown;
  /** The file's `inputs`, which describe its `${input:…}` variables. */
  inputs?: unknown;
}

const stdioSchema = z.object({
  command: z.string(),
  args: z.optional(z.array(z.string())),
  env: z.optional(envSchema),
  envFile: z.optional(z.string()),
});
const remoteSchema = z.object({
  type: z.optional(z.enum(['http', 'streamable-http', 'sse'])),
  url: z.string(),
  headers: z.optional(envSchema),
});

export function definitionsIn(servers: unknown, source: string, inputs?: unknown): Definition[] {
  return Object.entries(isRecord(servers) ? servers : {})
    .filter(([, entry]) => !(isRecord(entry) && entry.disabled === true))
    .map(([name, entry]) => ({ name, source, entry, inputs }));
}

/** Expands the definition's variables and finds its program. Throws if it cannot be used. */
export async function resolveServer(definition: Definition, outer: Scope): Promise<McpServer> {
  const { name, entry } = definition;
  const scope = { ...outer, more: (variable: string) => fileVariable(variable, definition, outer) };
  if (path.isAbsolute(definition.source) && JSON.stringify(entry).includes('${secret:')) {
    throw configFailure('Stored secrets can be used only in your own settings.');
  }
  if (isRecord(entry) && 'url' in entry) {
    const { type, url, headers } = checked(remoteSchema, entry, name);
    const address = await expand(url, 'Its url', scope);
    if (!/^https?:$/.test(URL.parse(address)?.protocol ?? '')) throw configFailure('Its url is not an HTTP address.');
    return {
      type: type === 'sse' ? 'sse' : 'http',
      name,
      url: address,
      headers: pairs(await expandValues(headers, scope)),
    };
  }

  const { command, args = [], env, envFile } = checked(stdioSchema, entry, name);
  const { host, folder } = scope;
  const written = await expand(command, 'Its command', scope);
  // ACP wants an absolute path. In these files, a relative one starts at the workspace folder.
  const wanted = /[\\/]/.test(written) ? path.resolve(folder, written) : written;
  const variables = mergeEnv(envFile ? await readEnvFile(envFile, scope) : {}, await expandValues(env, scope));
  const program = await findProgram(wanted, host, { searchPath: variableIn(variables, 'PATH'), folder });
  if (!program) throw configFailure(`Its program, ${written}, was not found.`);
  return {
    name,
    command: program.command,
    args: [...program.args, ...(await expandAll(args, 'Its args', scope))],
    env: pairs({ ...program.env, ...variables }),
  };
}

function pairs(values: Env): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

async function expandValues(values: Record<string, string | null> = {}, scope: Scope): Promise<Env> {
  const result: Env = {};
  for (const [name, written] of Object.entries(values)) {
    if (written === null) continue;
    const value = await expand(written, name, scope);
    if (looksSecret(name)) scope.secrets.push(value);
    result[name] = value;
  }
  return result;
}

async function readEnvFile(written: string, scope: Scope): Promise<Env> {
  const file = path.resolve(scope.folder, await expand(written, 'Its envFile', scope));
  const text = await readPlainText(file);
  if (text === undefined) throw configFailure(`Its envFile, ${file}, does not exist.`);
  const variables = parseEnv(text) as Env;
  for (const [name, value] of Object.entries(variables)) if (looksSecret(name)) scope.secrets.push(value);
  return variables;
}

/** `${input:id}`, as the editor's own file has it, and `${NAME}` or `${NAME:-default}`, as `.mcp.json` has. */
async function fileVariable(
  variable: string,
  { source, inputs }: Definition,
  scope: Scope,
): Promise<string | undefined> {
  const { host, secrets } = scope;
  if (variable.startsWith('input:')) {
    const id = variable.slice('input:'.length);
    const input = (Array.isArray(inputs) ? inputs : []).filter(isRecord).find((candidate) => candidate.id === id);
    const description = typeof input?.description === 'string' ? input.description : id;
    // One that no file describes may well be a key.
    const password = !input || input.password === true;
    // Keyed by file, so that one repository cannot ask for another's answers.
    const value = await host.input?.({ id: `${source}#${id}`, description, password });
    if (value === undefined) throw configFailure(`It needs a value for "${id}".`);
    if (password) secrets.push(value);
    return value;
  }
  const [, name, fallback] = /^(\w+)(?::-(.*))?$/.exec(variable) ?? [];
  if (!name || !source.endsWith('.mcp.json')) return undefined;
  const value = host.env[name] || (fallback ?? host.env[name]);
  if (value === undefined) throw configFailure(`It needs the variable ${name}, which is not set.`);
  if (looksSecret(name)) secrets.push(value);
  return value;
}
