// Looks through the config of other ACP clients. Only the user's own files are read, and nothing is changed or run.
import path from 'node:path';
import { messageOf } from '../../model/failure.ts';
import { isRecord, valueAt } from '../config/check.ts';
import { readJsonc } from '../config/read.ts';
import type { LauncherHost } from '../profiles/host.ts';
import { serverProposal } from './agent-servers.ts';
import { gcvxProposals } from './gcvx.ts';
import type { Present } from './place.ts';
import type { Proposal } from './proposal.ts';

export interface Found {
  proposals: Proposal[];
  /** The files and entries that could not be read. */
  problems: { message: string; file?: string }[];
}

/** Values from the user's settings. A workspace's must not come here: they would become programs to run. */
export interface UserSettings {
  acpAgents: unknown;
  vertex: Present['vertex'];
}

export function configFiles(
  { env, home }: LauncherHost,
  platform = process.platform,
): Record<'zed' | 'jetbrains' | 'gcvx', string> {
  const dotConfig = path.join(home, '.config');
  const config = env.XDG_CONFIG_HOME || dotConfig;
  const zed =
    platform === 'win32'
      ? path.join(env.APPDATA || path.join(home, 'AppData/Roaming'), 'Zed')
      : path.join(platform === 'darwin' ? dotConfig : config, 'zed');
  return {
    zed: path.join(zed, 'settings.json'),
    jetbrains: path.join(home, '.jetbrains', 'acp.json'),
    gcvx: path.join(env.GCVX_CONFIG_DIR || path.join(dotConfig, 'gcvx'), 'config'),
  };
}

export async function findImports(host: LauncherHost, { acpAgents, vertex }: UserSettings): Promise<Found> {
  const { agents } = host.settings();
  const present: Present = {
    host,
    agents: new Map(Object.entries(isRecord(agents) ? agents : {})),
    secrets: new Map(),
    vertex,
  };
  const found: Found = { proposals: [], problems: [] };

  async function attempt(file: string | undefined, read: () => Promise<Proposal[]>): Promise<void> {
    try {
      found.proposals.push(...(await read()));
    } catch (error) {
      found.problems.push({ message: messageOf(error).replaceAll('\n', ' '), file });
    }
  }

  async function addServers(from: string, servers: unknown, where: string, file?: string): Promise<Proposal[]> {
    if (servers != null && !isRecord(servers))
      throw new Error(`${where} must be an object with one entry for each agent.`);
    for (const [key, server] of Object.entries(servers ?? {})) {
      await attempt(file, async () => [await serverProposal(from, key, server, `${where}.${key}`, present)]);
    }
    return [];
  }

  const files = configFiles(host);
  for (const [from, file] of Object.entries({ Zed: files.zed, JetBrains: files.jetbrains })) {
    await attempt(file, async () =>
      addServers(from, valueAt(await readJsonc(file), 'agent_servers'), `${file}: agent_servers`, file),
    );
  }
  await attempt(undefined, () => addServers('acp.agents', acpAgents, 'acp.agents'));
  await attempt(files.gcvx, () => gcvxProposals(files.gcvx, present));
  return found;
}
