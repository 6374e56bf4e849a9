import * as vscode from 'vscode';
import type { Job } from '../../jobs/job.ts';
import { isRescue } from '../../jobs/rescue/rescue.ts';
import { recentOf } from '../changes/register.ts';
import { command } from '../commands.ts';
import { currentFolders } from '../folders.ts';
import { jobKinds, jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { PROBLEM_SOURCE } from '../review/places.ts';
import { lastFailedCommand, registerTerminalHistory } from '../terminal-history.ts';
import { stateName, tagsOf } from './tags.ts';

const ON_A_RESULT = [
  'showRescueChanges',
  'applyRescue',
  'reviewRescue',
  'discardRescue',
  'undoRescue',
  'openRescueCopy',
] as const;

export function registerRescue(parley: Parley): void {
  const start = (): Promise<typeof import('./start.ts')> => import('./start.ts');
  const result = (): Promise<typeof import('./result.ts')> => import('./result.ts');
  registerTerminalHistory(parley);

  command(parley, 'parley.rescue', async (options?: unknown) => (await start()).rescueCommand(parley, options, false));
  command(parley, 'parley.rescueInBackground', async (options?: unknown) =>
    (await start()).rescueCommand(parley, options, true),
  );
  command(parley, 'parley.rescueTerminalCommand', async () => (await start()).rescueTerminal(parley));
  command(parley, 'parley.rescueProblem', async (uri: vscode.Uri, problem: vscode.Diagnostic) =>
    (await start()).rescueProblem(parley, uri, problem),
  );
  command(parley, 'parley.setUpRescueCopies', async () =>
    (await import('./set-up.ts')).setUpCopies(parley, currentFolders().cwd),
  );
  for (const name of ON_A_RESULT)
    command(parley, `parley.${name}`, async (id?: unknown) => (await result())[name](parley, id));

  jobKinds.set('rescue', {
    tags: (job) => tagsOf(parley, job),
    stateName: (job) => stateName(parley, job),
    buttons: (job) => buttons(parley, job),
    canResume: () => true,
    resume: async (job) => (await start()).resumeRescue(parley, job),
    showResult: async (job) => (await result()).showResult(parley, job),
    recover: async (job) => (isRescue(job) && job.data.place === 'tree' ? (await result()).recover(parley, job) : {}),
  });

  const metadata = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
  parley.context.subscriptions.push(
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, { provideCodeActions }, metadata),
    recentOf(parley).onDidChange(() => jobsOf(parley).emit('changed')),
    vscode.window.onDidEndTerminalShellExecution(() =>
      vscode.commands.executeCommand('setContext', 'parley.commandFailed', lastFailedCommand() !== undefined),
    ),
  );
}

function buttons(parley: Parley, job: Job): Record<string, () => unknown> | undefined {
  const tags = tagsOf(parley, job);
  const run = (name: string) => () => vscode.commands.executeCommand(`parley.${name}`, job.id);
  const show = { 'Show Changes': run('showRescueChanges') };
  if (tags.includes('changes') && job.state !== 'completed') return { Resume: run('resumeJob'), ...show };
  if (tags.includes('unapplied'))
    return { ...show, Apply: run('applyRescue'), Review: run('reviewRescue'), Discard: run('discardRescue') };
  return tags.includes('undoable') ? { ...show, Undo: run('undoRescue') } : undefined;
}

function provideCodeActions(
  { uri }: vscode.TextDocument,
  _range: vscode.Range,
  { diagnostics }: vscode.CodeActionContext,
): vscode.CodeAction[] {
  // A review's findings have a fix of their own.
  const others = diagnostics.filter(({ source }) => source !== PROBLEM_SOURCE);
  const [worst] = others.toSorted((a, b) => a.severity - b.severity);
  if (!worst || worst.severity > vscode.DiagnosticSeverity.Warning || !vscode.workspace.getWorkspaceFolder(uri))
    return [];
  const title = 'Rescue with Parley';
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  return [
    Object.assign(action, {
      diagnostics: [worst],
      command: { title, command: 'parley.rescueProblem', arguments: [uri, worst] },
    }),
  ];
}
