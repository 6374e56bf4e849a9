// Runs a review as a job, with the user's settings, and puts its findings in the editor.
import * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import type { JobContext, Outcome, RunOptions } from '../../jobs/job.ts';
import { carryOut, type Estimate, prepareReview, type ReviewHost } from '../../jobs/review/run.ts';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { FailureError, failureOf } from '../../model/failure.ts';
import { compact, count } from '../../model/format.ts';
import { withRenames } from '../../model/review/follow-up.ts';
import { toMarkdown } from '../../model/review/markdown.ts';
import { parseReviewOptions, type Reviewer, type ReviewOptions, reviewersOf } from '../../model/review/options.ts';
import { headline } from '../../model/review/outcome.ts';
import type { Report } from '../../model/review/report.ts';
import type { Unsaved } from '../../snapshots/review-target.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { currentFolders } from '../folders.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { agentFor } from '../settings.ts';
import { requireTrust } from '../trust.ts';
import { isUnsaved } from '../unsaved.ts';
import { Renames } from './renames.ts';
import { reviewsOf } from './reviews.ts';

export const UNTRUSTED = 'A review starts an agent, which needs a trusted workspace.';

export interface ReviewHooks extends RunOptions {
  chatId?: string;
  /** A job to run again, in place of a new one. */
  resume?: string;
  /** Leaves out the model and effort of `parley.review`, as a teammate's model policy needs. */
  profileDefaults?: boolean;
  onJob?(id: string): void;
  onSession?(session: Session, label: string): void;
  onProgress?(text: string): void;
}

export interface ReviewJobData {
  options: ReviewOptions;
  /** Whom a remedy such as Sign In is for. */
  agent: string;
  reportId?: string;
}

/** Rejects if the review could not start. Once it has, failure and cancellation are in the report. */
export async function review(parley: Parley, given: unknown, hooks: ReviewHooks = {}): Promise<Report> {
  const parsed = parseReviewOptions(given);
  requireTrust(UNTRUSTED);
  const options = { ...parsed, cwd: parsed.cwd ?? currentFolders().cwd };
  const { board } = await reviewsOf(parley);
  const host: ReviewHost = {
    sessions: parley.sessions,
    storage: parley.context.globalStorageUri.fsPath,
    decode,
    unsaved: () => unsavedIn(options.cwd),
    earlier: () => board.reviews.map(underNewNames),
    costlyTokens: settings().get('confirmAboveTokens'),
    confirmCost: async (estimate) => !hooks.signal?.aborted && confirmCost(estimate),
  };
  using renames = new Renames();
  hooks.onProgress?.('Taking a snapshot');
  const target = options.target ?? { kind: 'working-tree' };
  const prepared = await prepareReview({ ...options, target, reviewers: reviewersFor(options, hooks) }, host);
  if (hooks.signal?.aborted) throw new vscode.CancellationError();

  const data = { options, agent: prepared.members[0]!.agent };
  let report: Report | undefined;
  const work = async (job: JobContext<ReviewJobData>): Promise<Outcome> => {
    const onSession = (session: Session, label: string): void => {
      job.watch(session, label);
      hooks.onSession?.(session, label);
    };
    const onProgress = (text: string): void => {
      job.progress(text);
      hooks.onProgress?.(text);
    };
    report = await carryOut(prepared, { ...host, signal: job.signal, onSession, onProgress });
    const failed = report.passes.find(({ failure }) => failure);
    if (['failed', 'cancelled'].includes(report.status) && job.isInterrupted(failed?.failure))
      report.interrupted = true;
    // A review that was called off before it found anything is not worth the place of the last one.
    if (report.status !== 'cancelled' || report.passes.some(({ failure }) => !failure)) {
      await board.add({ report: structuredClone(report), options, renames: renames.of(report, options.cwd) });
      const agent = prepared.members.find(({ name }) => name === failed?.agent)?.agent ?? data.agent;
      await job.save({ data: { options, agent, reportId: report.id } });
    }
    return outcomeOf(report);
  };
  const jobs = jobsOf(parley);
  const spec = {
    kind: 'review',
    title: `Review: ${prepared.plan.title}`,
    cwd: options.cwd,
    chatId: hooks.chatId,
    data,
  };
  const { id, ended } = await (hooks.resume
    ? jobs.resume(hooks.resume, work, hooks)
    : jobs.start<ReviewJobData>(spec, work, hooks));
  hooks.onJob?.(id);
  const { failure, summary } = await ended;
  if (!report) throw new FailureError(failure ?? failureOf(summary ?? 'The review was interrupted.'));
  return report;
}

/** Git does not see the rename of a file that was never committed. */
function underNewNames({ report, options, renames }: StoredReview): Report {
  return withRenames(
    report,
    renames.map(([file, now]) => [file, relativeTo(options.cwd, now) ?? file]),
  );
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('parley.review');
}

/** The model and effort in the settings are for the agent in the settings, and would mean nothing to another. */
function reviewersFor(options: ReviewOptions, { profileDefaults }: ReviewHooks): Reviewer[] {
  const usual = agentFor('review');
  const setting = (name: string): string | undefined => settings().get<string>(name) || undefined;
  return reviewersOf(options, usual).map(({ agent, model, effort }) =>
    agent === usual && !profileDefaults
      ? { agent, model: model ?? setting('model'), effort: effort ?? setting('effort') }
      : { agent, model, effort },
  );
}

function outcomeOf(report: Report): Outcome {
  const result = toMarkdown(report);
  if (report.status === 'cancelled') return { state: 'cancelled', summary: 'Cancelled', result };
  // One failed pass fails the job, since a tick beside it would read as approval.
  const failure = report.passes.find((pass) => pass.failure)?.failure;
  if (!failure) return { state: 'completed', summary: headline(report), result };
  const summary = report.status === 'failed' ? failure.title : `${headline(report)}. ${failure.title}`;
  return { state: 'failed', summary, result, failure };
}

async function decode(bytes: Uint8Array, file: string): Promise<string | undefined> {
  // It rejects for content that is binary.
  return vscode.workspace.decode(bytes, { uri: vscode.Uri.file(file) }).then(undefined, () => undefined);
}

function unsavedIn(folder: string): Promise<Unsaved[]> {
  const dirty = vscode.workspace.textDocuments.filter(
    (document) => isUnsaved(document) && document.uri.scheme === 'file',
  );
  return Promise.all(
    dirty.flatMap((document) => {
      const path = relativeTo(folder, document.uri.fsPath);
      return path
        ? [vscode.workspace.encode(document.getText(), { uri: document.uri }).then((bytes) => ({ path, bytes }))]
        : [];
    }),
  );
}

async function confirmCost({ files, sessions, tokens }: Estimate): Promise<boolean> {
  const detail = `${count(files, 'file')} will go out in ${count(sessions, 'prompt')}, about ${compact(tokens)} tokens in all. Any other code that a reviewer reads adds to that.`;
  return (
    (await vscode.window.showWarningMessage(
      'This is a large review. Start it?',
      { modal: true, detail },
      'Start Review',
    )) !== undefined
  );
}
