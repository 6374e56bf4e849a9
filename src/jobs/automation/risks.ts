// What options from a task, a link or a key binding would do unasked. Those can be a repository's.
import { resolve } from 'node:path';
import { isInside, resolveLinks } from '../../agents/paths.ts';
import type * as api from '../../api.d.ts';

export type Unasked = Pick<api.SessionOptions, 'permissions' | 'mcpServers' | 'cwd'> & Pick<api.RescueOptions, 'check'>;

export interface Risk {
  /** Completes "Allow the task to…". */
  action: string;
  detail: string;
}

/** The gravest first. `folder` is what `cwd` is relative to. */
export async function risksOf(options: Unasked, folder: string, workspace: string[]): Promise<Risk[]> {
  const { permissions, check, mcpServers = {}, cwd } = options;
  const risks: Risk[] = [];
  if (typeof permissions === 'string' && permissions.startsWith('allow')) {
    const detail = 'The agent can edit files and run commands without asking you.';
    risks.push({ action: 'run an agent unattended', detail });
  }
  if (check) risks.push({ action: 'run its check in a shell', detail: `Check command: ${check}` });
  for (const [name, server] of Object.entries(mcpServers)) {
    const address = 'url' in server ? server.url : [server.command, ...(server.args ?? [])].join(' ');
    risks.push({ action: 'use its MCP servers', detail: `MCP server ${name}: ${address}` });
  }
  if (cwd !== undefined) {
    const place = await resolveLinks(resolve(folder, cwd));
    const roots = await Promise.all(workspace.map((root) => resolveLinks(root)));
    if (!roots.some((root) => isInside(root, place)))
      risks.push({ action: 'work outside this workspace', detail: `Folder: ${place}` });
  }
  return risks;
}
