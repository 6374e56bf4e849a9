// Decides which MCP servers an agent gets.
import type { AgentCapabilities, McpServer } from '@agentclientprotocol/sdk';
import { failureOf } from '../../model/failure.ts';
import { originalOf, type Consent } from '../config/consent.ts';
import { findConfig, type ConfigFile, type ConfigSource } from '../config/repository.ts';
import { resolveLinks } from '../paths.ts';
import type { Place } from '../launch.ts';
import type { LauncherHost } from '../profiles/host.ts';
import type { Profile } from '../profiles/profile.ts';
import { definitionsIn, resolveServer, type Definition } from './definitions.ts';

const WORKSPACE_FILES: ConfigSource[] = [{ path: '.mcp.json' }, { path: '.vscode/mcp.json' }];

export interface Recipient {
  profile: Profile;
  place: Place;
  host: LauncherHost;
  consent: Consent;
  /** Gains the secrets that the servers are given. */
  secrets: string[];
}

export async function serversFor(
  { profile, place, host, consent, secrets }: Recipient,
  capabilities: AgentCapabilities,
  extra: McpServer[],
): Promise<{ servers: McpServer[]; leftOut: string[] }> {
  const sources = WORKSPACE_FILES.filter(
    (source) => !profile.dialect.product || !profile.dialect.configPaths?.includes(source.path),
  );
  const { files, problems: leftOut } = await workspaceFiles(place.cwd, sources);
  const allowed = await consent.obtain({ agent: profile.name, purpose: 'mcp' }, files, place);
  if (!allowed)
    leftOut.push(
      ...files.map(({ file }) => `The MCP servers in ${file} were left out, because you have not allowed them.`),
    );

  // A copy's file goes by its original's name, under which the user's inputs are kept.
  const originals = await Promise.all(
    files.map(async (config) => ({ ...config, file: await originalOf(config.file, place) })),
  );
  // The user's own definition of a name beats the workspace's, and Parley's beats both.
  const definitions = [...(allowed ? originals.flatMap(definitionsOf) : []), ...userDefinitions(host)];
  const byName = new Map(definitions.map((definition) => [definition.name, definition]));
  for (const { name } of extra) byName.delete(name);

  const servers: McpServer[] = [];
  const used: string[] = [];
  for (const definition of byName.values()) {
    try {
      servers.push(await resolveServer(definition, { host, folder: place.cwd, secrets: used }));
    } catch (error) {
      leftOut.push(
        `The MCP server "${definition.name}" in ${definition.source} was left out. ${failureOf(error).title}`,
      );
    }
  }
  secrets.push(...new Set(used.filter((secret) => secret && !secrets.includes(secret))));

  const usable = [...servers, ...extra].filter((server) => {
    if (!('type' in server) || capabilities.mcpCapabilities?.[server.type]) return true;
    leftOut.push(
      `The MCP server "${server.name}" was left out. ${profile.name} does not take ${server.type.toUpperCase()} servers.`,
    );
    return false;
  });
  return { servers: usable, leftOut };
}

export function userDefinitions(host: LauncherHost): Definition[] {
  return definitionsIn(host.settings().mcpServers, 'parley.mcpServers');
}

export function definitionsOf({ file, settings }: ConfigFile): Definition[] {
  return definitionsIn(settings.servers ?? settings.mcpServers, file, settings.inputs);
}

/** The folder's files that define servers. A broken one does not spoil the other. */
export async function workspaceFiles(
  folder: string,
  sources = WORKSPACE_FILES,
): Promise<{ files: ConfigFile[]; problems: string[] }> {
  const files: ConfigFile[] = [];
  const problems: string[] = [];
  for (const source of sources) {
    try {
      files.push(...(await findConfig([await resolveLinks(folder)], [{ ...source, strict: true }])));
    } catch (error) {
      problems.push(`MCP servers were left out. ${failureOf(error).title}`);
    }
  }
  return { files: files.filter((file) => definitionsOf(file).length > 0), problems };
}
