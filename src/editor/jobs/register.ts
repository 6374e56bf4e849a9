import * as vscode from 'vscode';
import { messageOf } from '../../model/failure.ts';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { jobKinds, jobsOf } from './jobs.ts';
import { jobsInWindow, JobsView } from './view.ts';

const COMMANDS = ['openJob', 'showJobTranscript', 'cancelJob', 'resumeJob', 'removeJob', 'clearJobs'] as const;

export function registerJobs(parley: Parley): void {
  const { context, log } = parley;
  const jobs = jobsOf(parley);
  const warn = (error: unknown): void => log.warn(`Jobs: ${messageOf(error)}`);
  const refresh = (): void => void jobs.refresh().catch(warn);

  for (const name of COMMANDS) {
    command(parley, `parley.${name}`, async (id?: unknown, index?: unknown) =>
      (await import('./actions.ts'))[name](parley, id, index),
    );
  }
  jobs.on('ended', (job, quiet) => {
    if (quiet || job.state === 'cancelled') return;
    import('./actions.ts').then(({ announceEnd }) => announceEnd(parley, job)).catch(warn);
  });
  context.subscriptions.push(
    new JobsView(jobs, refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    { dispose: () => void jobs.dispose() },
  );

  async function catchUp(): Promise<void> {
    await jobs.refresh();
    for (const job of jobsInWindow(jobs)) {
      if (job.state === 'interrupted') await jobKinds.get(job.kind)?.recover?.(job).catch(warn);
    }
    await jobs.prune();
  }
  catchUp().catch(warn);
}
