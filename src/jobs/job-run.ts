// One run of a job in this window, from its start or resumption to its end.
import type { Session } from '../agents/session/session.ts';
import { type Failure, failureOf } from '../model/failure.ts';
import type { Patch } from '../model/patch.ts';
import type { Cost, Tokens } from '../model/thread.ts';
import { addCost, addTokens } from '../model/totals.ts';
import type { JobFiles } from './job-files.ts';
import { elapsedOf, isActive, type Job, type JobContext, type Outcome, type Work } from './job.ts';
import { type Recording, recordTranscript } from './transcript-file.ts';

/** How much of its elapsed time a job can lose when its window is killed. */
const SAVE_MS = 5000;
const UNSENT = 'The job ended before its agent got the last message.';

export interface RunOwner {
  files: JobFiles;
  changed(job: Job): void;
  warn: (error: unknown) => void;
}

export class JobRun<Data = unknown> implements JobContext<Data> {
  readonly dir: string;
  readonly signal: AbortSignal;
  /** By the index of their transcripts. */
  readonly sessions = new Map<number, Session>();
  /** Undefined if the run ends without one. */
  readonly firstSession = Promise.withResolvers<Session | undefined>();
  readonly finished = Promise.withResolvers<Job<Data>>();

  private readonly cancelled = new AbortController();
  private readonly recordings: Recording[] = [];
  private readonly messages: string[] = [];
  private writing = Promise.resolve();
  private unwritten = false;
  private agentStarted = false;

  constructor(
    public job: Job<Data>,
    private readonly owner: RunOwner,
    signal?: AbortSignal,
  ) {
    this.dir = owner.files.dir(job.id);
    this.signal = signal ? AbortSignal.any([signal, this.cancelled.signal]) : this.cancelled.signal;
  }

  async perform(work: Work<Data>): Promise<void> {
    const timer = setInterval(() => this.change({}), SAVE_MS).unref();
    const outcome = await (async () => work(this))().catch((error: unknown): Outcome => {
      const failure = failureOf(error);
      if (this.signal.aborted) return { state: 'cancelled', summary: 'Cancelled' };
      return { state: 'failed', summary: failure.title, failure };
    });
    clearInterval(timer);
    this.firstSession.resolve(undefined);
    await Promise.all(this.recordings.map((recording) => recording.stop()));
    const died = outcome.state === 'failed' && this.isInterrupted(outcome.failure);
    const unsent = this.messages.length > 0 ? UNSENT : '';
    const result = [outcome.result, unsent].filter(Boolean).join('\n\n') || undefined;
    this.change({ ...outcome, result, state: died ? 'interrupted' : outcome.state, progress: undefined });
    await this.writing.catch(() => {});
  }

  cancel(): void {
    this.progress('Stopping');
    this.cancelled.abort();
  }

  /** The window is closing. Whatever the work makes of that, the job is interrupted. */
  async interrupt(): Promise<void> {
    const flushed = this.recordings.map((recording) => recording.flush());
    this.change({ state: 'interrupted', progress: undefined });
    this.cancelled.abort();
    await Promise.allSettled([...flushed, this.writing]);
  }

  isInterrupted(failure?: Failure): boolean {
    // An agent that could not even start has failed, and would again.
    return this.job.state === 'interrupted' || (this.agentStarted && failure?.cause === 'crash');
  }

  progress(text: string): void {
    if (!this.signal.aborted) this.change({ progress: text });
  }

  save(fields: Partial<Job<Data>>): Promise<void> {
    this.change(fields);
    return this.writing;
  }

  watch(session: Session, name = session.agentName, index = this.job.transcripts.length): void {
    const taken = this.job.transcripts.filter((_, at) => at !== index).map(({ label }) => label);
    let label = name;
    for (let run = 2; taken.includes(label); run++) label = `${name}, run ${run}`;
    const count = (): void => {
      const { cost, tokens } = session.thread.meta;
      const transcripts = [...this.job.transcripts];
      transcripts[index] = {
        label,
        agentName: session.agentName,
        cost: cost ?? undefined,
        tokens: tokens ?? undefined,
      };
      this.change({ transcripts, ...totalsOf(transcripts) });
    };
    const onPatch = (patch: Patch): void => {
      if (patch.op === 'meta' && (patch.fields.cost || patch.fields.tokens)) count();
    };
    const onState = (): void => {
      if (session.conversation) this.agentStarted = true;
      const state = [...this.sessions.values()].some(({ status }) => status === 'waiting') ? 'waiting' : 'running';
      if (state !== this.job.state) this.change({ state });
    };
    this.recordings.push(recordTranscript(session, this.owner.files.transcript(this.job.id, index), this.owner.warn));
    this.sessions.set(index, session.on('patch', onPatch).on('state', onState));
    count();
    this.firstSession.resolve(session);
  }

  async message(text: string): Promise<'delivered' | 'queued'> {
    const session = [...this.sessions.values()].findLast(({ inTurn }) => inTurn);
    if (await session?.steer({ text, attachments: [] })) return 'delivered';
    this.messages.push(text);
    return 'queued';
  }

  takeMessages(): string[] {
    return this.messages.splice(0);
  }

  private change(fields: Partial<Job<Data>>): void {
    const before = this.job;
    if (!isActive(before)) return;
    const now = Date.now();
    this.job = { ...before, elapsedMs: elapsedOf(before, now), updated: now, ...fields };
    this.write();
    this.owner.changed(this.job);
  }

  /** Changes that come faster than the disk takes them share one write. */
  private write(): void {
    if (this.unwritten) return;
    this.unwritten = true;
    const writeLatest = (): Promise<void> => {
      this.unwritten = false;
      return this.owner.files.write(this.job);
    };
    this.writing = this.writing.then(writeLatest, writeLatest);
    this.writing.catch(this.owner.warn);
  }
}

function totalsOf(transcripts: Job['transcripts']): Pick<Job, 'cost' | 'tokens'> {
  return {
    cost: transcripts.reduce<Cost | undefined>((sum, { cost }) => (cost ? addCost(sum, cost) : sum), undefined),
    tokens: transcripts.reduce<Tokens | undefined>(
      (sum, { tokens }) => (tokens ? addTokens(sum, tokens) : sum),
      undefined,
    ),
  };
}
