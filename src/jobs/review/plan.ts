// All that can be worked out before an agent starts.
import { count } from '../../model/format.ts';
import { type Precedent, precedentsOf, relevantFindings, withRenames } from '../../model/review/follow-up.ts';
import type { ReviewTarget } from '../../model/review/options.ts';
import { type Pass, splitIntoPasses } from '../../model/review/passes.ts';
import { type Report, SKIP_REASONS } from '../../model/review/report.ts';
import { resolveTarget, type Subject, type Unsaved } from '../../snapshots/review-target.ts';
import { openStore, type Store } from '../../snapshots/store.ts';
import { type Change, readChange } from './change.ts';
import { guidelinesAbove, readGuidelines } from './guidelines.ts';
import { reviewPrompt } from './prompts.ts';
import { type Decode, type ReadTexts, textReader } from './texts.ts';

export interface Scope {
  cwd: string;
  target: ReviewTarget;
  adversarial?: boolean;
  focus?: string;
}

export interface PlanHost {
  /** Where snapshots are kept. */
  storage: string;
  decode: Decode;
  unsaved?(): Promise<Unsaved[]>;
  /** The stored reviews. Asked again at the end, since the user may dismiss a finding meanwhile. */
  earlier?(): Report[];
}

export interface Plan extends Change {
  store: Store;
  subject: Subject;
  /** Reads the files as the change leaves them. */
  read: ReadTexts;
  title: string;
  series: string;
  passes: { pass: Pass; prompt: string }[];
  notes: string[];
}

/** There is no change, or none that can be reviewed. */
export class NothingToReview extends Error {
  readonly unchanged: boolean;

  constructor(message: string, unchanged: boolean) {
    super(message);
    this.unchanged = unchanged;
  }
}

/** The characters of diff in one prompt: about 30,000 tokens, which leaves a model room to read around it. */
export const PASS_BUDGET = 120_000;

export async function planReview({ cwd, target, adversarial, focus }: Scope, host: PlanHost): Promise<Plan> {
  const store = await openStore(host.storage, cwd);
  const subject = await resolveTarget(store, target, await host.unsaved?.());
  const change = await readChange(store, subject, host.decode);
  if (change.diffs.length === 0) throw nothingToReview(subject, change);

  const series = adversarial ? `adversarial ${subject.series}` : subject.series;
  const files = change.diffs.map(({ file }) => file);
  const read = textReader(store, subject.after, host.decode);
  // Someone else's commits do not get to write the rules that they are judged by.
  const readRules = subject.uncommitted ? read : textReader(store, subject.before, host.decode);
  const [{ guidelines, notes }, precedents] = await Promise.all([
    guidelinesAbove(store, subject, host.decode).then((above) => readGuidelines(files, readRules, above)),
    readPrecedents({ store, read, series, renames: change.renames }, host),
  ]);
  const brief = {
    adversarial,
    focus,
    description: subject.description,
    guidelines,
    files: [...files, ...change.skipped.map(({ file }) => file)],
    earlier: precedents.map(({ finding }) => finding),
  };
  return {
    ...change,
    store,
    subject,
    read,
    series,
    title: adversarial ? `${subject.title} (adversarial)` : subject.title,
    passes: splitIntoPasses(change.diffs, PASS_BUDGET).map((pass) => ({ pass, prompt: reviewPrompt(brief, pass) })),
    notes: [...subject.notes, ...notes],
  };
}

export async function readPrecedents(
  { store, read, series, renames }: Pick<Plan, 'store' | 'read' | 'series' | 'renames'>,
  host: PlanHost,
): Promise<Precedent[]> {
  const reports = (host.earlier?.() ?? [])
    .filter(({ root }) => root === store.folder)
    .map((report) => withRenames(report, renames));
  const files = reports
    .flatMap((report) => relevantFindings(report, series))
    .flatMap(({ location }) => location?.file ?? []);
  return precedentsOf(reports, series, await read(files));
}

function nothingToReview({ whenEmpty }: Subject, { skipped }: Change): NothingToReview {
  if (skipped.length === 0) return new NothingToReview(whenEmpty, true);
  const named = skipped.slice(0, 3).map(({ file, reason }) => `${file} (${SKIP_REASONS[reason]})`);
  if (skipped.length > named.length) named.push(count(skipped.length - named.length, 'more file'));
  return new NothingToReview(`Nothing that changed can be reviewed: ${named.join(', ')}.`, false);
}
