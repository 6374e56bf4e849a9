// A task, a link or a key binding can be a repository's, so what one does unasked needs the user's consent.
import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import { permissions } from '../../jobs/automation/options.ts';
import { policyOf } from '../../jobs/automation/policy.ts';
import { risksOf, type Unasked } from '../../jobs/automation/risks.ts';
import { parseRescueOptions, type RescueOptions } from '../../jobs/rescue/options.ts';
import type { RescueRequest } from '../../jobs/rescue/rescue.ts';
import { FailureError } from '../../model/failure.ts';
import { parseOptions } from '../../model/options.ts';
import { editorConsent } from '../agents/consent.ts';
import { showText } from '../documents.ts';
import { currentFolders, workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';
import { requireTrust } from '../trust.ts';

type Options = Unasked & { prompt?: string; problem?: string };

/** Asks once for each set of options in a folder, and throws unless the user agrees. `what` names who gives them. */
export async function approve(parley: Parley, what: string, folder: string, options: Options): Promise<void> {
  const risks = await risksOf(options, folder, workspaceFolders());
  if (!risks[0]) return;
  // The agent would be refused too, but a rescue would keep its options for when it is resumed.
  requireTrust(`Nothing was started: ${what} needs a trusted workspace.`);
  const whole = JSON.stringify(options, null, 2);
  const digest = createHash('sha256').update(whole).digest('hex');
  const key = `${folder}#${digest}`;
  const consent = editorConsent(parley.context.workspaceState);
  if (consent.allowed(key)) return;

  const prompt = options.prompt ?? options.problem;
  const lines = [prompt && `Prompt: ${prompt}`, ...risks.map((risk) => risk.detail)];
  const detail = lines.flatMap((line) => (line ? shorten(inNotification(line), 240) : [])).join('\n\n');
  // The dialog may open while the user types, so the button that Enter presses allows nothing.
  const answer = await vscode.window.showWarningMessage(
    inNotification(`Allow ${what} to ${risks[0].action}?`),
    { modal: true, detail },
    'Show Options',
    'Allow',
  );
  if (answer === 'Allow') return consent.allow({ [key]: digest });
  if (answer) await showText('options.json', whole);
  throw new FailureError({ cause: 'refused', title: `Nothing was started: ${what} is not allowed yet.`, remedies: [] });
}

/** Checks a rescue command's argument and gets consent to it. Without `permissions`, it has the usual approvals. */
export async function rescueArgument(
  parley: Parley,
  given: unknown,
): Promise<{ options: RescueOptions } & Pick<RescueRequest, 'permissions'>> {
  const { permissions: answer, ...rest } = parseOptions(z.looseObject({ permissions }), given);
  const options = parseRescueOptions(rest);
  // With no folder open, a chat still has one.
  const folder =
    (workspaceFolders().length === 0 && parley.sessions.find(options.chatId ?? '')?.setup.cwd) || currentFolders().cwd;
  await approve(parley, 'this command', folder, { ...options, permissions: answer });
  return { options, permissions: answer === 'ask' || !answer ? answer : policyOf(answer) };
}
