// Looks up what the options name, so that one that names nothing is refused before an agent starts.
import { stat } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import type { McpServer } from '@agentclientprotocol/sdk';
import type { AgentSummary } from '../../agents/launch.ts';
import { resolveServer } from '../../agents/mcp/definitions.ts';
import { loadSkills, skillNamed } from '../../agents/skills/library.ts';
import type * as api from '../../api.d.ts';
import { failureOf } from '../../model/failure.ts';
import { wrongOptions } from '../../model/options.ts';
import type { AutomationHost } from './host.ts';

export function agentNamed(host: AutomationHost, id = host.defaultAgent()): AgentSummary {
  const agents = host.sessions.host.launcher.agents();
  const agent = agents.find((each) => each.id === id);
  if (agent) return agent;
  throw wrongOptions(`agent: There is no "${id}". The agents are ${agents.map((each) => each.id).join(', ')}`);
}

/** Checks `agent`, `skill` and `cwd`, and gives the folder. */
export async function checkNames(host: AutomationHost, options: api.AgentOptions): Promise<string> {
  const { agent, skill, cwd = '.', signal = new AbortController().signal } = options;
  if (agent) agentNamed(host, agent);
  const folder = isAbsolute(cwd) ? resolve(cwd) : resolve(host.folder(), cwd);
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) throw wrongOptions(`cwd: ${folder} is not a folder`);
  if (skill) {
    const library = await loadSkills(host.skills(), { host: host.launcher, signal });
    await naming('skill', async () => skillNamed(skill, library));
  }
  return folder;
}

/** They count as written in a file of `folder`, so they cannot use the user's stored secrets. */
export function serversOf(
  host: AutomationHost,
  servers: Record<string, api.McpServer>,
  folder: string,
  secrets: string[],
): Promise<McpServer[]> {
  const scope = { host: host.launcher, folder, secrets };
  return Promise.all(
    Object.entries(servers).map(([name, entry]) =>
      naming(`mcpServers.${name}`, () => resolveServer({ name, entry, source: folder }, scope)),
    ),
  );
}

function naming<Result>(option: string, find: () => Promise<Result>): Promise<Result> {
  return find().catch((error: unknown) => {
    const { title, advice = '' } = failureOf(error);
    throw wrongOptions(`${option}: ${title} ${advice}`.trim());
  });
}
