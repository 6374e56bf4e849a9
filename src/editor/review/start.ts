// The commands that start a review. Each asks only for what its argument leaves open.
import { isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { NothingToReview } from '../../jobs/review/plan.ts';
import { TooCostly } from '../../jobs/review/run.ts';
import { parseReviewOptions, type ReviewOptions } from '../../model/review/options.ts';
import type { Report } from '../../model/review/report.ts';
import { findRepository, requireRepository } from '../../snapshots/repository.ts';
import { detectBase } from '../../snapshots/review-refs.ts';
import { reporting } from '../commands.ts';
import { currentFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { inNotification } from '../plain-text.ts';
import { requireTrust } from '../trust.ts';
import { askFocus, pickBranch, pickCommit, pickKind, pickPanel, pickReviewer, pickTarget } from './pickers.ts';
import { chooseFolder, sourceControlPath } from './repositories.ts';
import { reviewFor } from './review-actions.ts';
import { review, UNTRUSTED } from './run.ts';

type Options = ReviewOptions & { cwd: string };
type Result = Promise<Report | undefined>;

/** The options of the reviews that commands have started and that are not over. */
const running = new Set<string>();

async function optionsFrom(argument: unknown, uncommitted = true): Promise<Options> {
  requireTrust(UNTRUSTED);
  const clicked = sourceControlPath(argument);
  const options = parseReviewOptions(clicked === undefined ? argument : {});
  const cwd = options.cwd ?? (await chooseFolder(clicked, uncommitted));
  return { ...options, cwd: isAbsolute(cwd) ? resolve(cwd) : resolve(currentFolders().cwd, cwd) };
}

/** For a command that goes on to ask questions, which would be in vain without a repository. */
async function optionsToAskAbout(argument: unknown, uncommitted = true): Promise<Options> {
  const options = await optionsFrom(argument, uncommitted);
  if (options.target?.kind !== 'snapshots') await requireRepository(options.cwd);
  return options;
}

export async function reviewWorkingTree(parley: Parley, argument: unknown): Result {
  return start(parley, await optionsFrom(argument));
}

export async function reviewStagedChanges(parley: Parley, argument: unknown): Result {
  return start(parley, { target: { kind: 'staged' }, ...(await optionsFrom(argument)) });
}

export async function reviewBranch(parley: Parley, argument: unknown): Result {
  const options = await optionsFrom(argument, false);
  return start(parley, { ...options, target: options.target ?? (await pickBranch(options.cwd)) });
}

export async function reviewCommit(parley: Parley, argument: unknown): Result {
  const options = await optionsFrom(argument, false);
  return start(parley, { ...options, target: options.target ?? (await pickCommit(options.cwd)) });
}

export async function adversarialReview(parley: Parley, argument: unknown): Result {
  const options = await optionsToAskAbout(argument);
  return start(parley, { ...options, adversarial: true, focus: options.focus ?? (await askFocus()) });
}

export async function panelReview(parley: Parley, argument: unknown): Result {
  const options = await optionsToAskAbout(argument);
  return start(parley, { ...options, agents: options.agents ?? (await pickPanel(parley)) });
}

export async function reviewWith(parley: Parley, argument: unknown): Result {
  const options = await optionsToAskAbout(argument, false);
  const target = options.target ?? (await pickTarget(options.cwd));
  const kind = await pickKind();
  const stance = kind === 'adversarial' && { adversarial: true, focus: await askFocus() };
  const who = kind === 'panel' ? { agents: await pickPanel(parley) } : await pickReviewer(parley);
  return start(parley, { ...options, target, ...stance, ...who });
}

export async function reviewAgain(parley: Parley, given: unknown): Result {
  return start(parley, (await reviewFor(parley, given)).review.options);
}

export async function start(parley: Parley, options: ReviewOptions, resume?: string): Result {
  const title = options.agents ? 'Panel review' : options.adversarial ? 'Adversarial review' : 'Review';
  // A second click must not pay for the same review twice.
  const key = JSON.stringify(parseReviewOptions({ target: { kind: 'working-tree' }, ...options }));
  if (running.has(key)) return void vscode.window.showInformationMessage('That review is already running.');
  running.add(key);
  try {
    return await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        const cancel = new AbortController();
        token.onCancellationRequested(() => cancel.abort());
        return review(parley, options, {
          signal: cancel.signal,
          resume,
          onProgress: (text) => progress.report({ message: inNotification(`${text}…`) }),
        });
      },
    );
  } catch (error) {
    // The user has just said no, and needs no error about it.
    if (error instanceof TooCostly) return undefined;
    if (!(error instanceof NothingToReview)) throw error;
    void reporting(parley.log, () => offerInstead(parley, options, error));
    return undefined;
  } finally {
    running.delete(key);
  }
}

async function offerInstead(
  parley: Parley,
  options: ReviewOptions,
  { message, unchanged }: NothingToReview,
): Promise<void> {
  const kind = options.target?.kind ?? 'working-tree';
  const offers: (vscode.MessageItem & Pick<ReviewOptions, 'target'>)[] = [];
  const repository = unchanged && kind === 'working-tree' && options.cwd ? await findRepository(options.cwd) : null;
  if (repository?.head) {
    const base = await detectBase(repository, 'HEAD');
    if (base) offers.push({ title: `Review Branch against ${base}`, target: { kind: 'branch', base } });
    offers.push({ title: 'Review Last Commit', target: { kind: 'commit', commit: repository.head } });
  }
  if (unchanged && kind === 'staged') offers.push({ title: 'Review Working Tree', target: { kind: 'working-tree' } });
  const chosen = await vscode.window.showInformationMessage(inNotification(message), ...offers);
  if (chosen) await start(parley, { ...options, target: chosen.target });
}
