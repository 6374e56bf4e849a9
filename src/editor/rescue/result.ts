// What the user does with a rescue that has ended.
import * as vscode from 'vscode';
import type { Job } from '../../jobs/job.ts';
import { recoverChanges } from '../../jobs/rescue/in-tree.ts';
import type { RescueJob } from '../../jobs/rescue/rescue.ts';
import * as results from '../../jobs/rescue/result.ts';
import { count } from '../../model/format.ts';
import { showDiff } from '../changes/diff.ts';
import { changesOf } from '../changes/register.ts';
import { tellUndone } from '../changes/tell-undone.ts';
import { reporting } from '../commands.ts';
import { chooseJob, showJobTranscript, showReport } from '../jobs/actions.ts';
import type { Parley } from '../parley.ts';
import { pickAgent } from '../pick-agent.ts';
import { inNotification } from '../plain-text.ts';
import { hostOf } from './run.ts';
import { changeSetsOf, type Tag, tagsOf } from './tags.ts';

function choose(parley: Parley, id: unknown, purpose: string, tag: Tag): Promise<RescueJob> {
  return chooseJob(parley, id, purpose, (job) => tagsOf(parley, job).includes(tag)) as Promise<RescueJob>;
}

export async function showResult(parley: Parley, job: Job): Promise<unknown> {
  if (tagsOf(parley, job).includes('unapplied')) return showRescueChanges(parley, job.id);
  return job.transcripts.length > 0 && !job.failure
    ? showJobTranscript(parley, job.id, job.transcripts.length - 1)
    : showReport(parley, job);
}

export async function showRescueChanges(parley: Parley, id: unknown): Promise<unknown> {
  const job = await choose(parley, id, 'show', 'changes');
  if (!job.data.copy) return (await changesOf(parley)).show(job.data.changeSets ?? []);
  const { store, base, result, changes } = await results.resultOf(await hostOf(parley), job);
  return changes.length > 0 ? showDiff(job.title, [{ store, from: base, to: result }]) : showReport(parley, job);
}

export async function applyRescue(parley: Parley, id: unknown): Promise<void> {
  const job = await choose(parley, id, 'apply', 'unapplied');
  const changes = await changesOf(parley);
  let done = null as Awaited<ReturnType<typeof changes.apply>>;
  const { unapplied, data } = await results.applyRescue(
    await hostOf(parley),
    job.id,
    async ({ store, base, result }) => {
      done = await changes.apply(store, base, result, job);
      return done?.skipped.length === 0;
    },
  );
  if (!done) return;
  const { files, marked, skipped, set } = done;
  const message = [
    `Applied the rescue to ${count(files.length, 'file')}.`,
    marked.length > 0 &&
      `Conflicts are marked in ${marked.map((file) => vscode.workspace.asRelativePath(file)).join(', ')}.`,
    unapplied &&
      `Its copy is kept for ${count(skipped.length + (data.copy?.stranded.length ?? 0), 'file')} that could not be applied.`,
  ];
  const undo = (): Promise<unknown> => changes.undo([{ id: set.id }], true);
  tell(
    parley,
    message.filter(Boolean).join(' '),
    files.length > 0 ? { Undo: undo } : {},
    marked.length > 0 || unapplied,
  );
}

export async function discardRescue(parley: Parley, id: unknown): Promise<void> {
  const job = await choose(parley, id, 'discard', 'unapplied');
  const stranded = job.data.copy?.stranded ?? [];
  if (stranded.length > 0) {
    const detail = `What the agent wrote to these cannot be brought back:\n${stranded.join('\n')}`;
    if (!(await vscode.window.showWarningMessage('Discard the rescue’s copy?', { modal: true, detail }, 'Discard')))
      return;
  }
  await results.discardRescue(await hostOf(parley), job.id);
  tell(parley, 'The rescue was discarded. You can still apply it from the Jobs view.');
}

export async function reviewRescue(parley: Parley, id: unknown): Promise<unknown> {
  const job = await choose(parley, id, 'review', 'unapplied');
  const { base, result } = await results.resultOf(await hostOf(parley), job);
  const agent = await pickAgent(parley, `Review What ${job.transcripts[0]?.agentName ?? 'the Rescue'} Changed`);
  const target = { kind: 'snapshots', before: base.tree, after: result.tree, title: job.title, applied: false };
  return agent && vscode.commands.executeCommand('parley.reviewWorkingTree', { cwd: job.cwd, agent, target });
}

export async function undoRescue(parley: Parley, id: unknown): Promise<void> {
  const job = await choose(parley, id, 'undo', 'undoable');
  const changes = await changesOf(parley);
  const done = await changes.undo(
    changeSetsOf(parley, job).map((setId) => ({ id: setId })),
    true,
  );
  if (done) tellUndone('the rescue’s changes', done);
}

export async function openRescueCopy(parley: Parley, id: unknown): Promise<void> {
  const job = await choose(parley, id, 'open', 'unapplied');
  const { dir } = await results.resultOf(await hostOf(parley), job);
  vscode.window.createTerminal({ name: 'Rescue copy', cwd: dir, isTransient: true }).show();
}

export async function recover(parley: Parley, job: RescueJob): Promise<Partial<RescueJob>> {
  return recoverChanges(await hostOf(parley), job);
}

function tell({ log }: Parley, message: string, buttons: Record<string, () => unknown> = {}, warns = false): void {
  const show = warns ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(inNotification(message), ...Object.keys(buttons)).then(
    (chosen) => chosen && reporting(log, buttons[chosen]!),
  );
}
