// A task, a link or a key binding can be a repository's, so what one does unasked needs the user's consent.
import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import { isRecord } from '../../agents/config/check.ts';
import type * as api from '../../api.d.ts';
import { permissions } from '../../jobs/automation/options.ts';
import { policyOf } from '../../jobs/automation/policy.ts';
import { parseRescueOptions } from '../../jobs/rescue/options.ts';
import type { RescueRequest } from '../../jobs/rescue/rescue.ts';
import { FailureError } from '../../model/failure.ts';
import { parseOptions } from '../../model/options.ts';
import { editorConsent } from '../agents/consent.ts';
import { showText } from '../documents.ts';
import { currentFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';

type Options = Pick<api.SessionOptions, 'permissions' | 'mcpServers' | 'copy'> & { prompt?: string; problem?: string };

/** Asks once for each set of options in a folder, and throws unless the user agrees. `what` names who gives them. */
export async function approve(parley: Parley, what: string, folder: string, options: Options): Promise<void> {
  const approves = typeof options.permissions === 'string' && options.permissions.startsWith('allow');
  const servers = Object.entries(options.mcpServers ?? {});
  // In an untrusted workspace the agent is refused anyway.
  if ((!approves && servers.length === 0) || !vscode.workspace.isTrusted) return;
  const whole = JSON.stringify(options, null, 2);
  const digest = createHash('sha256').update(whole).digest('hex');
  const key = `${folder}#${digest}`;
  const consent = editorConsent(parley.context.workspaceState);
  if (consent.allowed(key)) return;

  const lines = [
    `Prompt: ${options.prompt ?? options.problem ?? ''}`,
    approves && 'The agent can edit files and run commands without asking you.',
    ...servers.map(([name, server]) => `MCP server ${name}: ${addressOf(server)}`),
  ];
  const detail = lines.flatMap((line) => (line ? shorten(inNotification(line), 240) : [])).join('\n\n');
  // The dialog may open while the user types, so the button that Enter presses allows nothing.
  const answer = await vscode.window.showWarningMessage(
    inNotification(`Allow ${what} to ${approves ? 'run an agent unattended' : 'use its MCP servers'}?`),
    { modal: true, detail },
    'Show Options',
    'Allow',
  );
  if (answer === 'Allow') return consent.allow({ [key]: digest });
  if (answer) await showText('options.json', whole);
  throw new FailureError({ cause: 'refused', title: `Nothing was started: ${what} is not allowed yet.`, remedies: [] });
}

/** Takes `permissions` out of a rescue command's argument. Without it, the rescue has its usual approvals. */
export async function takePermissions(
  parley: Parley,
  given: unknown,
): Promise<{ options: unknown } & Pick<RescueRequest, 'permissions'>> {
  if (!isRecord(given) || !('permissions' in given)) return { options: given };
  const { permissions: _taken, ...options } = given;
  const { permissions: answer } = parseOptions(z.object({ permissions }), given);
  parseRescueOptions(options);
  await approve(parley, 'this command', currentFolders().cwd, given);
  return { options, permissions: answer === 'ask' || !answer ? answer : policyOf(answer) };
}

function addressOf(server: api.McpServer): string {
  return 'url' in server ? server.url : [server.command, ...(server.args ?? [])].join(' ');
}
