// The jobs that one chat's agent has handed to its teammates.
import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { AgentSummary } from '../../agents/launch.ts';
import type { Session } from '../../agents/session/session.ts';
import { messageOf } from '../../model/failure.ts';
import type { ReviewOptions } from '../../model/review/options.ts';
import { fill } from '../fill.ts';
import type { Job, RunOptions } from '../job.ts';
import type { RescueOptions } from '../rescue/options.ts';
import type { TeamHost } from './host.ts';
import advice from './prompts/advice.md';
import message from './prompts/message.md';
import { Leave, teammatePolicy } from './rights.ts';
import { chooseTeammate, hasLock, rosterOf, type Teammate, type Wish } from './roster.ts';

export const MAX_RUNNING = 4;
export const MAX_PER_TURN = 12;
/** MCP clients give a tool 60 s by default, and one agent's model is handed an unfinished call after 30. */
const WAIT_MS = 25_000;

/** Where some work stands. It has no `job` until that has started, and has `error` if it never will. */
export interface Standing {
  id: string;
  job?: Job;
  error?: string;
  warning?: string;
}

/** Work may wait for the user before it is a job, for longer than a tool call lasts. Until then it goes by a ticket. */
interface Assignment {
  ticket: string;
  jobId?: string;
  background: boolean;
  warning?: string;
  error?: string;
  cancel: AbortController;
  started: PromiseWithResolvers<void>;
  ended: PromiseWithResolvers<void>;
}

interface Start extends RunOptions {
  teammate: Teammate;
  signal: AbortSignal;
  onJob: (id: string) => void;
}

export class Team {
  private readonly assignments: Assignment[] = [];
  private readonly running = new Set<Assignment>();
  private readonly leave: Leave;
  private startedInTurn = 0;

  constructor(
    private readonly host: TeamHost,
    private readonly lead: Session,
  ) {
    this.leave = new Leave(host.sessions, lead);
    lead.on('turnEnded', () => (this.startedInTurn = 0));
    lead.on('stopping', () => {
      for (const { background, jobId, cancel } of this.running) if (!background || !jobId) cancel.abort();
    });
    lead.once('closed', () => this.running.forEach(({ cancel }) => cancel.abort()));
  }

  get roster(): AgentSummary[] {
    return rosterOf(this.host, this.lead.agent);
  }

  review(wish: Wish, options: Pick<ReviewOptions, 'target' | 'adversarial' | 'focus'>): Promise<Standing> {
    return this.assignReading(wish, options.focus ?? 'A review', ({ teammate: { agent, model }, ...extras }) =>
      this.host.review(
        { ...options, agent, model, cwd: this.lead.setup.cwd },
        { ...extras, chatId: this.lead.id, profileDefaults: true },
      ),
    );
  }

  ask(wish: Wish, question: string): Promise<Standing> {
    const problem = fill(advice, { question });
    return this.assignReading(wish, question, (start) => this.runRescue(start, { problem, investigate: true }));
  }

  rescue(wish: Wish, problem: string, background: boolean): Promise<Standing> {
    return this.assign(wish, background, async (start) => {
      await this.leave.obtain(start.teammate, problem, background ? 'copy' : 'tree', start.signal);
      await this.runRescue(start, { problem, background });
    });
  }

  async message(id: string, text: string): Promise<'delivered' | 'queued'> {
    const { job } = await this.standing(id);
    if (!job || !this.host.jobs.runsHere(job.id)) throw new Error(`The job ${id} is not running.`);
    // What the user started or resumed from this chat has the user's approvals, which the lead must not direct.
    const own = this.find(id);
    if (!own || !this.running.has(own))
      throw new Error(`The user runs the job ${id}, so it takes no message from you.`);
    if (job.kind === 'review') throw new Error('A review takes no messages. Start another one, with a focus.');
    // On its own, text such as "/model" would be a command to the teammate's agent.
    return this.host.jobs.message(job.id, fill(message, { text }));
  }

  all(): Promise<Standing[]> {
    return Promise.all(this.assignments.map(({ ticket }) => this.standing(ticket)));
  }

  /** Waits for the work to end, though not for as long as a tool call may last. */
  async result(id: string): Promise<Standing> {
    const own = this.find(id);
    const { job } = await this.standing(id);
    // The user may have resumed a job that had ended.
    await this.briefly(Promise.all([own?.ended.promise, job && this.host.jobs.wait(job.id)]));
    return this.standing(id);
  }

  cancel(id: string): Promise<Standing> {
    this.find(id)?.cancel.abort();
    return this.result(id);
  }

  /** A job that this chat started in an earlier window can still be read. */
  async standing(id: string): Promise<Standing> {
    const own = this.find(id);
    const known = own ?? this.lead.thread.entries.find((entry) => entry.kind === 'job' && entry.jobId === id);
    if (!known) throw new Error(`job: This chat has started no job "${id}".`);
    const jobId = own ? own.jobId : id;
    if (!jobId) return { id, error: own?.error, warning: own?.warning };
    const job = await this.host.jobs.get(jobId);
    return { id: jobId, job, warning: own?.warning, error: job ? undefined : 'The user has removed it.' };
  }

  private find(id: string): Assignment | undefined {
    return this.assignments.find(({ ticket, jobId }) => id === ticket || id === jobId);
  }

  private assignReading(wish: Wish, task: string, run: (start: Start) => Promise<unknown>): Promise<Standing> {
    return this.assign(wish, false, async (start) => {
      const { teammate, signal } = start;
      if (!hasLock(this.host, teammate.agent)) await this.leave.obtain(teammate, task, 'unlocked', signal);
      await run(start);
    });
  }

  private async assign(wish: Wish, background: boolean, run: (start: Start) => Promise<unknown>): Promise<Standing> {
    if (this.lead.closed) throw new Error('This chat has ended.');
    if (this.lead.status === 'stopping') throw new Error('The user has stopped this turn.');
    if (this.running.size >= MAX_RUNNING)
      throw new Error(`${MAX_RUNNING} teammates are at work, which is the most. Wait for one, or cancel one.`);
    if (this.startedInTurn >= MAX_PER_TURN)
      throw new Error(`One turn can start at most ${MAX_PER_TURN} teammates. Tell the user where things stand.`);
    const teammate = chooseTeammate(this.roster, wish);
    const { warning } = teammate;
    if (warning) this.lead.notice('warning', `${this.lead.agentName} asked for a model that is not allowed`, warning);

    const [started, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const [ticket, cancel] = [randomBytes(6).toString('hex'), new AbortController()];
    const assignment: Assignment = { ticket, background, warning, cancel, started, ended };
    this.assignments.push(assignment);
    this.running.add(assignment);
    this.startedInTurn++;

    const onJob = (id: string): void => {
      assignment.jobId = id;
      started.resolve();
    };
    // The lead may be idle when background work ends, so the user hears of that as of any other job.
    void run({ teammate, signal: cancel.signal, endsWithChat: true, quiet: !background, onJob })
      .catch((error: unknown) => (assignment.error = cancel.signal.aborted ? 'It was cancelled.' : messageOf(error)))
      .then(() => {
        this.running.delete(assignment);
        started.resolve();
        ended.resolve();
      });
    await this.briefly((background ? started : ended).promise);
    return this.standing(ticket);
  }

  private async runRescue({ teammate, onJob, ...extras }: Start, options: RescueOptions): Promise<void> {
    const { host, lead } = this;
    const { agent, model } = teammate;
    const opened = Promise.withResolvers<Session>();
    const permissions = teammatePolicy(host.sessions, lead, () => opened.promise);
    const { id, ended } = await host.rescue(
      { ...options, agent, model, cwd: lead.setup.cwd, chatId: lead.id },
      { ...extras, permissions },
    );
    onJob(id);
    const session = await host.jobs.firstSessionOf(id);
    if (session) {
      host.checkpoints.join(session, lead);
      opened.resolve(session);
    }
    await ended;
  }

  private async briefly(work: Promise<unknown>): Promise<void> {
    const done = new AbortController();
    await Promise.race([work, delay(this.host.waitMs ?? WAIT_MS, undefined, { signal: done.signal })]);
    done.abort();
  }
}
