// One review, from what to review to the report.
import { randomUUID } from 'node:crypto';
import { FailureError } from '../../model/failure.ts';
import { compact } from '../../model/format.ts';
import { type Answer, readAnswer } from '../../model/review/answer.ts';
import { followUp } from '../../model/review/follow-up.ts';
import type { Reviewer } from '../../model/review/options.ts';
import { coverage, judge } from '../../model/review/outcome.ts';
import { bySeverity, type Finding, type PassResult, type Report } from '../../model/review/report.ts';
import { crossCheck } from './cross-check.ts';
import { findingsOf } from './findings.ts';
import { freezeTree } from './frozen-copy.ts';
import { type Member, membersOf, Panel, type PanelHost } from './panel.ts';
import { type Plan, type PlanHost, planReview, readPrecedents, type Scope } from './plan.ts';

export interface ReviewRequest extends Scope {
  /** More than one makes a panel. */
  reviewers: Reviewer[];
  skill?: string;
}

export interface Estimate {
  files: number;
  sessions: number;
  /** In the prompts alone. The agents read more. */
  tokens: number;
}

export interface ReviewHost extends PlanHost, PanelHost {
  onProgress?(text: string): void;
  /** Asked when the prompts come to more than `costlyTokens`. With nobody to ask, such a review is refused. */
  confirmCost?(estimate: Estimate): Promise<boolean>;
  costlyTokens?: number;
}

interface Result extends PassResult {
  answer?: Answer;
}

export class TooCostly extends FailureError {
  constructor(tokens: number) {
    const title = `The review was not started. It would send about ${compact(tokens)} tokens, which needs your consent.`;
    super({ cause: 'refused', title, remedies: [] });
  }
}

const COSTLY_TOKENS = 200_000;
const CHARACTERS_PER_TOKEN = 3.5;

export interface Prepared {
  plan: Plan;
  members: Member[];
  skill?: string;
}

/** Fixes what will be reviewed, and gets the user's consent if it is costly. Starts no agent. */
export async function prepareReview(request: ReviewRequest, host: ReviewHost): Promise<Prepared> {
  const members = membersOf(request.reviewers, host.sessions.host.launcher.agents());
  const plan = await planReview(request, host);
  const characters = plan.passes.reduce((sum, { prompt }) => sum + prompt.length, 0) * members.length;
  const tokens = Math.round(characters / CHARACTERS_PER_TOKEN);
  const estimate = { files: plan.diffs.length, sessions: plan.passes.length * members.length, tokens };
  if (tokens > (host.costlyTokens ?? COSTLY_TOKENS) && !(await host.confirmCost?.(estimate))) {
    throw new TooCostly(tokens);
  }
  return { plan, members, skill: request.skill };
}

/** An agent's failure, and cancellation, are in the report. */
export async function carryOut({ plan, members, skill }: Prepared, host: ReviewHost): Promise<Report> {
  const { store, subject, read } = plan;
  const startedAt = Date.now();
  const progress = (text: string): void => host.onProgress?.(text);

  progress('Making a read-only copy');
  const secrets = plan.skipped.filter(({ reason }) => reason === 'secret').map(({ file }) => file);
  const copy = await freezeTree(store, subject.after, secrets);
  const panel = new Panel(host, copy, skill);
  try {
    const results = await askAll(panel, plan, members, progress);
    const said = results.flatMap(({ agent, answer }) => answer?.claims.map((claim) => ({ agent, claim })) ?? []);
    const raised = (await findingsOf(said, [copy.dir, store.folder], read)).sort(bySeverity);
    if (members.length > 1) {
      const able = members.filter(({ name }) => results.some(({ agent, failure }) => agent === name && !failure));
      const related = await relate(plan, host, results, raised);
      const lone = raised.filter(({ opinions }, index) => opinions.length === 0 && related[index]!.state === 'open');
      for (const [finding, opinion] of await crossCheck(panel, plan, lone, able, progress))
        finding.opinions.push(opinion);
    }
    // After the cross-check, during which the user may dismiss a finding or another review may end.
    const findings = await relate(plan, host, results, raised);

    const passes = results.map(({ answer: _answer, ...pass }) => pass);
    const covered = coverage(passes);
    const skipped = [...covered.skipped, ...plan.skipped];
    return {
      id: randomUUID(),
      series: plan.series,
      title: plan.title,
      root: store.folder,
      checkedOut: subject.checkedOut,
      startedAt,
      ...judge({ passes, skipped, findings, cancelled: host.signal?.aborted ?? false }),
      agents: members.map(({ name }) => name),
      passes,
      findings: findings.sort(bySeverity),
      reviewed: covered.reviewed,
      skipped,
      notes: [...plan.notes, ...panel.notes],
      cost: panel.cost,
      sources: [...(await read(findings.flatMap(({ location }) => location?.file ?? [])))],
    };
  } finally {
    // Clearing a large copy takes a while, and the findings need not wait for it.
    void panel.close();
  }
}

async function askAll(
  panel: Panel,
  { passes }: Plan,
  members: Member[],
  progress: (text: string) => void,
): Promise<Result[]> {
  const questions = passes.map(({ prompt }, index) => ({
    label: passes.length > 1 ? `pass ${index + 1} of ${passes.length}` : '',
    prompt,
    read: readAnswer,
  }));
  const total = questions.length * members.length;
  let done = 0;
  const who = `${members.map(({ name }) => name).join(' and ')} ${members.length > 1 ? 'are' : 'is'} reading the change`;
  const announce = (): void => {
    if (done === total) progress('Checking the findings');
    else progress(done > 0 ? `${who}, ${done} of ${total} passes done` : who);
  };
  const onDone = (): void => {
    done++;
    announce();
  };
  // If the copy fails, the passes say so.
  panel.copy.ready.then(
    () => done === 0 && announce(),
    () => {},
  );
  const outcomes = await Promise.all(members.map((member) => panel.ask(member, questions, onDone)));
  return members.flatMap(({ name }, at) =>
    outcomes[at]!.map(({ answer, failure }, index) => ({
      agent: name,
      files: [...new Set(passes[index]!.pass.map(({ file }) => file))],
      approved: !failure && !!answer?.approved,
      summary: answer?.summary ?? '',
      failure,
      answer,
    })),
  );
}

/** The result starts with the `raised` findings, in their order. */
async function relate(plan: Plan, host: ReviewHost, results: Result[], raised: Finding[]): Promise<Finding[]> {
  const unread = new Set([...coverage(results).skipped, ...plan.skipped].map(({ file }) => file));
  const changed = new Set(plan.diffs.map(({ file }) => file));
  const whole = [...changed].every((file) => !unread.has(file));
  return followUp(raised, await readPrecedents(plan, host), {
    covered: (file) => (file && (changed.has(file) || unread.has(file)) ? !unread.has(file) : whole),
    fixed: new Set(results.flatMap(({ answer, failure }) => (failure ? [] : (answer?.fixed ?? [])))),
  });
}
