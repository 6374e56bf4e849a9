import * as vscode from 'vscode';
import { isOrphan, type Job } from '../../jobs/job.ts';
import { messageOf } from '../../model/failure.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { jobKinds, jobsOf } from './jobs.ts';
import { watchTranscriptTabs } from './transcript-tabs.ts';
import { jobsInWindow, JobsView } from './view.ts';

const COMMANDS = ['openJob', 'showJobTranscript', 'cancelJob', 'resumeJob', 'removeJob', 'clearJobs'] as const;

export function registerJobs(parley: Parley): void {
  const { context, log } = parley;
  const jobs = jobsOf(parley);
  const warn = (error: unknown): void => log.warn(`Jobs: ${messageOf(error)}`);
  const refresh = (): void => void jobs.refresh().catch(warn);
  const announce = (job: Job): void =>
    void import('./actions.ts').then(({ announceEnd }) => announceEnd(parley, job)).catch(warn);

  for (const name of COMMANDS) {
    command(parley, `parley.${name}`, async (id?: unknown, index?: unknown) =>
      (await import('./actions.ts'))[name](parley, id, index),
    );
  }
  watchTranscriptTabs(parley);
  jobs.on('ended', (job, quiet) => {
    // Only the user can resume a job, whoever started it.
    if (job.state === 'interrupted' || (!quiet && job.state !== 'cancelled')) announce(job);
  });
  context.subscriptions.push(
    new JobsView(jobs, refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    { dispose: () => void jobs.dispose() },
  );

  async function catchUp(): Promise<void> {
    await jobs.refresh();
    for (const orphan of jobsInWindow(jobs).filter(isOrphan)) {
      // One that cannot be recovered now is tried again by the next window.
      const job = await jobs.adopt(orphan.id, jobKinds.get(orphan.kind)?.recover).catch((error: unknown) => {
        warn(error);
        return orphan;
      });
      if (job) announce(job);
    }
    await jobs.prune();
  }
  catchUp().catch(warn);
}
