// Checks each MCP server's entry, and greets those that the user has written or allowed. No tool is called.
import { failureOf } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import { resolveServer, type Definition } from '../mcp/definitions.ts';
import { greet } from '../mcp/greet.ts';
import { definitionsOf, userDefinitions, workspaceFiles } from '../mcp/servers.ts';
import { inheritedEnv } from '../profiles/environment.ts';
import type { LauncherHost } from '../profiles/host.ts';
import type { Section } from './report.ts';

interface Listed {
  definition: Definition;
  folder: string;
  /** Why it may not be started. */
  held?: string;
}

export async function examineServers(host: LauncherHost, signal: AbortSignal): Promise<Section> {
  const section: Section = { title: 'MCP servers', facts: [], problems: [] };
  const folders = host.trusted() ? host.folders() : [];
  const listed: Listed[] = userDefinitions(host).map((definition) => ({
    definition,
    folder: folders[0] ?? host.home,
    held: host.trusted() ? undefined : 'the workspace is not trusted',
  }));
  for (const folder of folders) {
    const { files, problems } = await workspaceFiles(folder);
    for (const config of files) {
      const allowed = config.digest !== undefined && host.consent.allowed(config.file) === config.digest;
      const held = allowed ? undefined : 'you have not allowed its file';
      listed.push(...definitionsOf(config).map((definition) => ({ definition, folder, held })));
    }
    section.problems.push(...problems.map((title) => ({ title, advice: 'Correct that line.', remedies: [] })));
  }
  for (const { facts, problems } of await Promise.all(listed.map((one) => examineServer(one, host, signal)))) {
    section.facts.push(...facts);
    section.problems.push(...problems);
  }
  if (listed.length === 0) section.facts.push(['Configured', 'none']);
  return section;
}

async function examineServer(
  { definition, folder, held }: Listed,
  host: LauncherHost,
  signal: AbortSignal,
): Promise<Omit<Section, 'title'>> {
  const name = `${definition.name} (${definition.source})`;
  const secrets: string[] = [];
  // A server's own words may repeat anything that it was given.
  const given: string[] = [];
  const input = async (): Promise<string> => {
    held ??= 'it needs an input, which a chat asks for';
    return 'input';
  };
  try {
    const server = await resolveServer(definition, { host: { ...host, input }, folder, secrets });
    // Arguments and the rest of an address often hold a token.
    const where = 'url' in server ? `${server.type}, ${new URL(server.url).host}` : `stdio, ${server.command}`;
    if ('args' in server) given.push(...server.args, ...server.env.map(({ value }) => value));
    const state = held ? `not tried: ${held}` : await greet(server, { cwd: folder, env: inheritedEnv(host) }, signal);
    return { facts: [[name, `${where}; ${state}`]], problems: [] };
  } catch (error) {
    const { title, advice = 'Correct its entry.', detail } = failureOf(error);
    const problem = {
      title: `${name}: ${mask(title, secrets)}`,
      advice,
      detail: detail && mask(detail, [...secrets, ...given]),
    };
    return { facts: [], problems: [{ ...problem, remedies: [] }] };
  }
}
