// What the user can do with a job, from its row, the palette or a notification.
import * as vscode from 'vscode';
import { isActive, isClearable, isRemovable, type Job } from '../../jobs/job.ts';
import { describeFailure, Inapplicable } from '../../model/failure.ts';
import { reporting } from '../commands.ts';
import { showText } from '../documents.ts';
import { folderName } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inLabel, inNotification, shorten } from '../plain-text.ts';
import { showFailure } from '../remedies.ts';
import { canResume, jobKinds, jobsOf } from './jobs.ts';
import { statusOf } from './rows.ts';
import { showStoredTranscript } from './transcript-tabs.ts';
import { jobsInWindow } from './view.ts';

/** The job with this id. From the palette there is no id, so it is the one that the user picks of those that `fit`. */
export async function chooseJob(
  parley: Parley,
  id: unknown,
  purpose: string,
  fits: (job: Job) => boolean,
): Promise<Job> {
  const jobs = jobsOf(parley);
  if (typeof id === 'string') {
    const job = await jobs.get(id);
    if (!job) throw new Inapplicable('That job is no longer kept.');
    return job;
  }
  await jobs.refresh();
  const rows = jobsInWindow(jobs)
    .filter(fits)
    .map((job) => ({
      job,
      label: inLabel(job.title),
      description: statusOf(job, jobs.runsHere(job.id)),
      detail: job.summary && inLabel(job.summary),
    }));
  if (rows.length === 0) throw new Inapplicable(`There is no job to ${purpose}.`);
  const chosen =
    rows.length > 1
      ? await vscode.window.showQuickPick(rows, { placeHolder: `Choose the job to ${purpose}` })
      : rows[0];
  if (!chosen) throw new vscode.CancellationError();
  return chosen.job;
}

export async function openJob(parley: Parley, id: unknown): Promise<unknown> {
  const job = await chooseJob(parley, id, 'open', () => true);
  if (isActive(job) || (job.state === 'interrupted' && !job.result && !job.unapplied))
    return showJobTranscript(parley, job.id);
  const kind = jobKinds.get(job.kind);
  return kind?.showResult ? kind.showResult(job) : showReport(parley, job);
}

export async function showReport(parley: Parley, job: Job): Promise<unknown> {
  const report = job.result || (job.failure && describeFailure(job.failure));
  return report ? showText('Result.md', `# ${job.title}\n\n${report}\n`) : showJobTranscript(parley, job.id);
}

export async function showJobTranscript(parley: Parley, id: unknown, index?: unknown): Promise<unknown> {
  const jobs = jobsOf(parley);
  const job = await chooseJob(parley, id, 'show', ({ transcripts }) => transcripts.length > 0);
  if (job.transcripts.length === 0) return vscode.commands.executeCommand('parley.jobs.focus');
  const rows = job.transcripts.map(({ label }, at) => ({ label: inLabel(label), at }));
  const given = typeof index === 'number' ? index : rows.length === 1 ? 0 : undefined;
  const at = given ?? (await vscode.window.showQuickPick(rows, { placeHolder: 'Choose a transcript' }))?.at;
  if (at === undefined) return undefined;
  const session = jobs.sessionOf(job.id, at);
  return session ? parley.chats.showSession(session) : showStoredTranscript(parley, await jobs.threadOf(job.id, at));
}

export async function cancelJob(parley: Parley, id: unknown): Promise<void> {
  const jobs = jobsOf(parley);
  await jobs.cancel((await chooseJob(parley, id, 'cancel', (job) => jobs.runsHere(job.id))).id);
}

export async function resumeJob(parley: Parley, id: unknown): Promise<unknown> {
  const job = await chooseJob(parley, id, 'resume', canResume);
  // A notification's Resume button can outlast the need for it.
  if (!canResume(job))
    throw new Inapplicable(`"${job.title}" ${isActive(job) ? 'is running' : 'has finished'} already.`);
  return jobKinds.get(job.kind)?.resume?.(job);
}

export async function removeJob(parley: Parley, id: unknown): Promise<void> {
  await jobsOf(parley).remove((await chooseJob(parley, id, 'remove', isRemovable)).id);
}

export async function clearJobs(parley: Parley): Promise<void> {
  const jobs = jobsOf(parley);
  const ended = jobsInWindow(jobs).filter(isClearable);
  if (ended.length === 0) throw new Inapplicable('There is no finished job to clear.');
  for (const { id } of ended) await jobs.remove(id);
}

export async function announceEnd(parley: Parley, job: Job): Promise<void> {
  const { id, failure } = job;
  const interrupted = job.state === 'interrupted';
  const name = [shorten(job.title, 60), folderName(job.cwd)].filter(Boolean).join(' · ');
  const text = `${name} — ${interrupted ? 'Interrupted. ' : ''}${shorten(job.summary ?? '', 400)}`;
  // These need a sign-in, an install or a setting first.
  if (failure && ['missing', 'sign-in', 'cloud-credentials', 'outdated', 'config'].includes(failure.cause)) {
    const mended = await showFailure({ ...failure, title: text }, (job.data as { agent?: string } | undefined)?.agent);
    if (mended && canResume(job)) await reporting(parley.log, () => resumeJob(parley, id));
    return;
  }
  const resume = job.state !== 'completed' && canResume(job) ? { Resume: () => resumeJob(parley, id) } : undefined;
  const usual = { ...resume, [interrupted ? 'Show Output' : 'Show Result']: () => openJob(parley, id) };
  const buttons: Record<string, () => unknown> = (!interrupted && jobKinds.get(job.kind)?.buttons?.(job)) || usual;
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const show = interrupted ? showWarningMessage : failure ? showErrorMessage : showInformationMessage;
  const chosen = await show(inNotification(text), ...Object.keys(buttons));
  if (chosen) await reporting(parley.log, buttons[chosen]!);
}
