// The agents of one review, be it one or several. Each question goes to a fresh locked session in the same copy.
import type { Session } from '../../agents/session/session.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { type Failure, type FailureCause, failureOf } from '../../model/failure.ts';
import type { Reviewer } from '../../model/review/options.ts';
import type { Cost } from '../../model/thread.ts';
import { addCost } from '../../model/totals.ts';
import { CANCELLED } from '../ask.ts';
import type { FrozenCopy } from './frozen-copy.ts';
import { type LockedSession, openLocked } from './locked.ts';
import askAgain from './prompts/ask-again.md';

export interface PanelHost {
  sessions: Sessions;
  signal?: AbortSignal;
  onSession?(session: Session, label: string): void;
}

export interface Member extends Reviewer {
  /** Unique in the panel. */
  name: string;
}

export interface Question<Answer> {
  /** Such as "pass 2 of 5". Empty when it is the member's only one. */
  label: string;
  prompt: string;
  read(reply: string): Answer | undefined;
}

/** There may be both: a whole block of findings in a turn that then failed. */
export interface Outcome<Answer> {
  answer?: Answer;
  failure?: Failure;
}

/** Each session is a process of some hundred megabytes, and draws on the same rate limit. */
const SESSIONS_PER_AGENT = 3;
/** After one of these, the same agent's other questions would fail the same way. */
const LASTING = new Set<FailureCause>([
  'missing',
  'config',
  'refused',
  'sign-in',
  'cloud-credentials',
  'rate-limit',
  'outdated',
]);

export class Panel {
  readonly notes = new Set<string>();
  cost?: Cost;
  private readonly closing: Promise<void>[] = [];

  constructor(
    private readonly host: PanelHost,
    readonly copy: FrozenCopy,
    private readonly skill: string | undefined,
  ) {}

  /** Never rejects: one failure leaves the other answers. */
  async ask<Answer>(member: Member, questions: Question<Answer>[], onDone: () => void): Promise<Outcome<Answer>[]> {
    const outcomes: Outcome<Answer>[] = [];
    const queue = questions.entries();
    let lasting: Failure | undefined;
    const work = async (): Promise<void> => {
      for (const [index, question] of queue) {
        const known = this.host.signal?.aborted ? CANCELLED : lasting;
        const outcome = known
          ? { failure: known }
          : await this.askOne(member, question).catch((error: unknown) => ({ failure: failureOf(error) }));
        if (outcome.failure && LASTING.has(outcome.failure.cause)) lasting = outcome.failure;
        outcomes[index] = outcome;
        onDone();
      }
    };
    await Promise.all(Array.from({ length: SESSIONS_PER_AGENT }, work));
    return outcomes;
  }

  /** Gives the copy back once every agent has left it. */
  async close(): Promise<void> {
    await Promise.allSettled(this.closing);
    await this.copy.release();
  }

  private async askOne<Answer>(member: Member, question: Question<Answer>): Promise<Outcome<Answer>> {
    const { host, copy, skill } = this;
    const title = [member.name, question.label].filter(Boolean).join(', ');
    const onSession = (session: Session): void => host.onSession?.(session, title);
    const locked = openLocked(host.sessions, copy, { ...member, title, skill, signal: host.signal, onSession });
    try {
      for (const prompt of [question.prompt, askAgain]) {
        const { text, failure } = await locked.ask(prompt);
        const answer = question.read(text);
        if (answer || failure) return { answer, failure };
      }
      const advice = 'Its reply is in the transcript.';
      return {
        failure: {
          cause: 'other',
          title: `${member.name} gave no answer that could be read.`,
          advice,
          remedies: ['retry'],
        },
      };
    } finally {
      this.takeStock(locked);
      this.closing.push(locked.close());
    }
  }

  private takeStock({ session: { thread }, gaps }: LockedSession): void {
    for (const gap of gaps) this.notes.add(gap);
    for (const entry of thread.entries)
      if (entry.kind === 'notice' && entry.severity !== 'info') this.notes.add(entry.title);
    if (thread.meta.cost) this.cost = addCost(this.cost, thread.meta.cost);
  }
}

/** Names the reviewers, telling two of one agent apart by their model or else by a number. */
export function membersOf(reviewers: Reviewer[], known: { id: string; name: string }[]): Member[] {
  const taken = new Set<string>();
  return reviewers.map((reviewer, index) => {
    const agent = known.find(({ id }) => id === reviewer.agent);
    if (!agent)
      throw new Error(`There is no agent "${reviewer.agent}". The agents are ${known.map(({ id }) => id).join(', ')}.`);
    const twin = reviewers.some((other, at) => at !== index && other.agent === reviewer.agent);
    let name = twin && reviewer.model ? `${agent.name} (${reviewer.model})` : agent.name;
    if (taken.has(name)) name += ` ${index + 1}`;
    taken.add(name);
    return { ...reviewer, name };
  });
}
