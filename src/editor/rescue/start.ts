// The ways in: the palette, a diagnostic, a terminal and a chat.
import * as vscode from 'vscode';
import type { Job } from '../../jobs/job.ts';
import type { RescueOptions } from '../../jobs/rescue/options.ts';
import { isRescue } from '../../jobs/rescue/rescue.ts';
import { Inapplicable } from '../../model/failure.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { rescueArgument } from '../api/arguments.ts';
import { currentFolders } from '../folders.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { pickAgent } from '../pick-agent.ts';
import { agentFor } from '../settings.ts';
import { lastFailedCommand, recentCommands, terminalAttachment } from '../terminal-history.ts';
import { requireTrust } from '../trust.ts';
import { askForRescue } from './box.ts';
import { cluesAtHand, diffClue, type Origin } from './context.ts';
import { folderFor, rescue, type RescueExtras } from './run.ts';

const LINES_AROUND = 5;

export async function rescueCommand(parley: Parley, given: unknown, background: boolean): Promise<Job | undefined> {
  // A menu passes the resource that it was opened on.
  const { options, permissions } = await rescueArgument(parley, given instanceof vscode.Uri ? undefined : given);
  if (background) options.background = true;
  const origin = { chatId: options.chatId, permissions };
  if (options.problem || options.resume) return begin(parley, options, origin);
  const chat = parley.sessions.find(options.chatId ?? '');
  if (!chat?.thread.entries.length) return begin(parley, options, origin, '');

  const failed = chat.thread.entries.findLast((entry) => entry.kind === 'turn')?.stop === 'failed';
  if (failed && !options.agent && agentFor('rescue') === chat.agent) {
    // The same agent would most likely fail in the same way, and who is billed instead is the user's choice.
    options.agent = await pickAgent(parley, `Who Takes Over from ${chat.agentName}?`);
    if (!options.agent) return undefined;
  }
  return begin(parley, options, origin, `Finish what ${chat.agentName} got stuck on: ${chat.title}`);
}

/** One that was cut short just goes on. One that is done needs to be told what more there is to do. */
export function resumeRescue(parley: Parley, { id, state }: Job): Promise<Job | undefined> {
  return state === 'completed'
    ? begin(parley, { resume: id }, {}, '')
    : begin(parley, { resume: id, context: false }, {});
}

export async function rescueProblem(
  parley: Parley,
  uri: vscode.Uri,
  { range, message }: vscode.Diagnostic,
): Promise<Job | undefined> {
  const document = await vscode.workspace.openTextDocument(uri);
  const cwd = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? currentFolders().cwd;
  const around = new vscode.Range(
    Math.max(0, range.start.line - LINES_AROUND),
    0,
    range.end.line + LINES_AROUND + 1,
    0,
  );
  const suggestion = `Fix ${relativeTo(cwd, uri.fsPath) ?? uri.fsPath}:${range.start.line + 1}: ${message.replace(/\s+/g, ' ')}`;
  return begin(parley, { cwd }, { code: { document, range: document.validateRange(around) } }, suggestion);
}

export function rescueTerminal(parley: Parley): Promise<Job | undefined> {
  const terminal = vscode.window.activeTerminal;
  const command = lastFailedCommand(terminal) ?? recentCommands(terminal).at(-1);
  if (!command) {
    throw new Inapplicable(
      'Parley has seen no command in this terminal. Run it again, with shell integration turned on.',
    );
  }
  if (command.exitCode === 0)
    throw new Inapplicable('The last command in this terminal passed, and none is still failing.');
  const cwd = command.cwd && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(command.cwd))?.uri.fsPath;
  return begin(parley, { cwd }, { command }, `Find out why "${terminalAttachment([command]).label}" fails, and fix it`);
}

/** With a `suggestion`, even an empty one, the box opens first. */
async function begin(
  parley: Parley,
  given: RescueOptions,
  origin: Origin & Pick<RescueExtras, 'permissions'>,
  suggestion?: string,
): Promise<Job | undefined> {
  requireTrust('A rescue starts an agent, which needs a trusted workspace.');
  const cwd = await folderFor(parley, given);
  const wanted = given.context !== false;
  const clues = wanted ? cluesAtHand(parley, cwd, origin) : [];
  const later = wanted ? diffClue(parley, cwd) : Promise.resolve([]);
  const asks = suggestion !== undefined;
  const chosen = asks
    ? await askForRescue(parley, { ...given, cwd, problem: suggestion }, clues, later)
    : { options: { ...given, cwd }, clues: [...clues, ...(await later)] };
  if (!chosen) return undefined;

  const attachments = chosen.clues.map(({ description: _description, ...attachment }) => attachment);
  // The box names the rescue that it resumes, which goes on where it ran, whichever command opened the box.
  const options = asks && chosen.options.resume ? { ...chosen.options, background: undefined } : chosen.options;
  const { id, ended } = await rescue(parley, options, { attachments, permissions: origin.permissions });
  const job = await jobsOf(parley).get(id);
  const inBackground = job && isRescue(job) && job.data.place === 'copy';
  const session = !inBackground && (await jobsOf(parley).firstSessionOf(id));
  if (session) await parley.chats.showSession(session);
  return ended;
}
