import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Job } from '../../jobs/job.ts';
import { command, reporting } from '../commands.ts';
import { jobKinds } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { REVIEW_SCHEME, shelfFolder } from './places.ts';
import type { ReviewJobData } from './run.ts';

type Handler = (parley: Parley, given: unknown, selection?: unknown) => Promise<unknown>;

export function registerReview(parley: Parley): void {
  /** Each command is the function of its name in a module that is loaded on first use. */
  const commands = <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, names: Name[]): void => {
    for (const name of names) {
      command(parley, `parley.${name}`, async (given: unknown, selection: unknown) =>
        (await load())[name](parley, given, selection),
      );
    }
  };
  commands(
    () => import('./start.ts'),
    [
      'reviewWorkingTree',
      'reviewStagedChanges',
      'reviewBranch',
      'reviewCommit',
      'adversarialReview',
      'panelReview',
      'reviewWith',
      'reviewAgain',
    ],
  );
  commands(
    () => import('./review-actions.ts'),
    [
      'showReview',
      'openReviewReport',
      'fixAllFindings',
      'exportReviewAsMarkdown',
      'exportReviewAsSarif',
      'removeReview',
    ],
  );
  commands(
    () => import('./finding-actions.ts'),
    ['showFinding', 'applySuggestion', 'fixFinding', 'discussFinding', 'dismissFinding', 'restoreFinding'],
  );

  const dataOf = ({ data }: Job): ReviewJobData => data as ReviewJobData;
  const showResult = async (job: Job): Promise<void> => {
    await (
      await import('./review-actions.ts')
    ).showJobResult(parley, dataOf(job).reportId, job.result ?? job.summary ?? '');
  };
  const resume = async (job: Job): Promise<unknown> =>
    (await import('./start.ts')).start(parley, dataOf(job).options, job.id);
  jobKinds.set('review', {
    icon: 'comment-discussion',
    showResult,
    resume,
    buttons: (job) => {
      const show = { 'Show Review': () => showResult(job) };
      if (job.state === 'completed') return show;
      // The passes that did finish may have found something.
      return dataOf(job).reportId ? { ...show, 'Review Again': () => resume(job) } : undefined;
    },
  });

  const provideTextDocumentContent = async (uri: vscode.Uri): Promise<string> =>
    (await import('./reviews.ts')).reviewedText(parley, uri);
  parley.context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(REVIEW_SCHEME, { provideTextDocumentContent }),
  );

  const restore = async (): Promise<unknown> => (await import('./reviews.ts')).reviewsOf(parley);
  if (existsSync(shelfFolder(parley.context))) setImmediate(() => void reporting(parley.log, restore));
}
