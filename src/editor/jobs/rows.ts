// How a job reads in the Jobs view.
import * as vscode from 'vscode';
import { elapsedOf, isActive, isClearable, type Job, spentOn } from '../../jobs/job.ts';
import { duration } from '../../model/format.ts';
import type { JobState } from '../../model/thread.ts';
import { folderName } from '../folders.ts';
import { inLabel } from '../plain-text.ts';
import { canResume, jobKinds } from './jobs.ts';

const STATES: Record<JobState, [name: string, icon: string, colour?: string]> = {
  running: ['Running', 'loading~spin'],
  waiting: ['Waiting for you', 'bell-dot', 'list.warningForeground'],
  completed: ['Done', 'pass', 'testing.iconPassed'],
  failed: ['Failed', 'error', 'testing.iconFailed'],
  cancelled: ['Cancelled', 'circle-slash'],
  interrupted: ['Interrupted', 'debug-disconnect', 'list.warningForeground'],
};

export function statusOf(job: Job, here: boolean): string {
  const own = job.state === 'completed' ? jobKinds.get(job.kind)?.stateName?.(job) : undefined;
  const state = isActive(job) && !here ? 'Running in another window' : (own ?? STATES[job.state][0]);
  return [state, inLabel(folderName(job.cwd) ?? ''), duration(elapsedOf(job)), spentOn(job)]
    .filter(Boolean)
    .join(' · ');
}

/** What can be done with a job. The menus in package.json go by these words. */
export function tagsOf(job: Job, here: boolean): string[] {
  const ended = ['ended', ...(jobKinds.get(job.kind)?.tags?.(job) ?? [])];
  const tags = [
    ...(isActive(job) ? [here && 'cancellable'] : ended),
    canResume(job) && 'resumable',
    job.unapplied && 'kept',
    isClearable(job) && 'clearable',
    job.transcripts.length > 0 && 'transcript',
  ];
  return ['job', job.state, ...tags.filter((tag) => typeof tag === 'string')];
}

export function jobRow(job: Job, here: boolean, latest: boolean): vscode.TreeItem {
  const [state, icon, colour] = STATES[job.state];
  const ownIcon = job.state === 'completed' && jobKinds.get(job.kind)?.icon;
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const open = latest || here || !!job.unapplied || job.state === 'interrupted';
  return {
    // The editor remembers by id whether a row is open, and this one is to fold away once it is old news.
    id: `${job.id} ${open}`,
    label: inLabel(job.title),
    description: job.unapplied && !isActive(job) ? 'Not applied' : !open && inLabel(job.summary ?? ''),
    tooltip: `${job.title}\nStarted ${new Date(job.started).toLocaleString()} in ${job.cwd}`,
    iconPath: ownIcon
      ? new vscode.ThemeIcon(ownIcon)
      : new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    accessibilityInformation: { label: `${job.title}, ${state}` },
    contextValue: tagsOf(job, here).join(' '),
    collapsibleState: open ? Expanded : Collapsed,
  };
}

export function statusRow(job: Job, here: boolean): vscode.TreeItem {
  const answer = { title: 'Answer', command: 'parley.answerPendingRequest' };
  const command = here && job.state === 'waiting' ? answer : undefined;
  return { label: statusOf(job, here), iconPath: new vscode.ThemeIcon('watch'), command };
}

/** What it is doing, or what came of it. */
export function resultRow(job: Job): vscode.TreeItem {
  const text = job.progress ?? job.summary ?? '';
  return {
    label: inLabel(text),
    tooltip: text,
    iconPath: new vscode.ThemeIcon(isActive(job) ? 'ellipsis' : 'output'),
    command: { title: 'Open', command: 'parley.openJob', arguments: [job.id] },
  };
}

export function transcriptRow({ id, transcripts }: Job, index: number): vscode.TreeItem {
  const transcript = transcripts[index]!;
  const alone = transcripts.length === 1;
  return {
    label: alone ? 'Transcript' : inLabel(transcript.label),
    description: alone ? inLabel(transcript.agentName) : spentOn(transcript),
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    command: { title: 'Show Transcript', command: 'parley.showJobTranscript', arguments: [id, index] },
  };
}
