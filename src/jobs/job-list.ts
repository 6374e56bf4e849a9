// The jobs of every window: those that run here, and the rest as they are stored.
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Session } from '../agents/session/session.ts';
import type { Sessions } from '../agents/sessions.ts';
import { readChatFile } from '../chats/chat-file.ts';
import { messageOf } from '../model/failure.ts';
import { Reducer } from '../model/reducer.ts';
import type { Thread } from '../model/thread.ts';
import { inBatches } from '../snapshots/disk.ts';
import { linkInChat } from './chat-link.ts';
import { abandoned, JobFiles } from './job-files.ts';
import { JobRun } from './job-run.ts';
import {
  isActive,
  isOrphan,
  isRemovable,
  type Job,
  type JobSpec,
  type RunOptions,
  type StartedJob,
  type Work,
} from './job.ts';

const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;
const MAX_JOBS = 200;

interface Events {
  changed: [];
  /** Only for the jobs of this window, and not as it closes. */
  ended: [job: Job, quiet: boolean];
}

export class JobList extends EventEmitter<Events> {
  readonly files: JobFiles;
  private readonly runs = new Map<string, JobRun>();
  private readonly started = new Set<string>();
  private stored = new Map<string, Job>();
  private readonly warned = new Set<string>();

  constructor(
    storage: string,
    private readonly sessions: Sessions,
  ) {
    super();
    this.setMaxListeners(0);
    this.files = new JobFiles(storage);
    sessions.on('opened', (session) => void this.relink(session).catch(this.warn));
  }

  /** Newest first. Those of other windows are as of the last `refresh`. */
  all(): Job[] {
    const jobs = new Map(this.stored);
    for (const [id, run] of this.runs) jobs.set(id, run.job);
    return [...jobs.values()].sort((a, b) => b.started - a.started);
  }

  async get<Data = unknown>(id: string): Promise<Job<Data> | undefined> {
    return (this.runs.get(id)?.job ?? (await this.files.current(id)) ?? undefined) as Job<Data> | undefined;
  }

  runsHere(id: string): boolean {
    return this.runs.has(id);
  }

  ranHere(id: string): boolean {
    return this.started.has(id);
  }

  async refresh(): Promise<void> {
    const before = new Map(this.stored);
    const read = (id: string): Promise<Job | null | void> => this.files.current(id).catch(this.warn);
    const jobs = await inBatches(await this.files.ids(), read);
    const found = new Map(jobs.flatMap((job) => (job ? [[job.id, job] as const] : [])));
    // What this window did meanwhile is newer than what was read.
    for (const id of before.keys()) if (!this.stored.has(id)) found.delete(id);
    for (const [id, job] of this.stored) if (job !== before.get(id)) found.set(id, job);
    this.stored = found;
    this.emit('changed');
  }

  /** Resolves as soon as the job is listed and stored. */
  async start<Data>(spec: JobSpec<Data>, work: Work<Data>, options: RunOptions = {}): Promise<StartedJob<Data>> {
    const id = randomBytes(6).toString('hex');
    const job: Job<Data> = { ...spec, id, state: 'running', started: 0, updated: 0, elapsedMs: 0, transcripts: [] };
    return this.run(job, await this.files.claim(id), work, options);
  }

  /** Runs a job again. It keeps its id, data, transcripts, time and cost. */
  async resume<Data>(
    id: string,
    work: Work<Data>,
    options: RunOptions & { chatId?: string } = {},
  ): Promise<StartedJob<Data>> {
    const { job, release } = await this.take<Data>(id);
    const { summary: _summary, result: _result, failure: _failure, ...kept } = job;
    return this.run({ ...kept, chatId: options.chatId ?? job.chatId }, release, work, options);
  }

  /** Changes a job that is not running; `after` follows once that is on disk. No window can touch it meanwhile. */
  async update<Data>(
    id: string,
    change: (job: Job<Data>) => Promise<Partial<Job<Data>>>,
    after?: (job: Job<Data>) => Promise<void>,
  ): Promise<Job<Data>> {
    const { job, release } = await this.take<Data>(id);
    try {
      const changed = { ...job, ...(await change(job)), updated: Date.now() };
      await this.files.write(changed);
      this.stored.set(id, changed);
      await after?.(changed);
      return changed;
    } finally {
      release();
      this.emit('changed');
    }
  }

  /** Records that a job's window went away, with what `recover` finds. Undefined if another window has done that. */
  async adopt(id: string, recover?: (job: Job) => Promise<Partial<Job>>): Promise<Job | undefined> {
    let first = false;
    const adopted = await this.update(id, async (job) => {
      first = isOrphan(job);
      if (!first) return {};
      const found = await recover?.(job);
      return { ...found, summary: `Its window was closed. ${found?.summary ?? ''}`.trim() };
    });
    return first ? adopted : undefined;
  }

  async remove(id: string): Promise<void> {
    const { job, release } = await this.take(id);
    try {
      if (job.unapplied)
        throw new Error(`"${job.title}" has changes that were never applied. Apply or discard them first.`);
      await this.files.remove(id);
      this.stored.delete(id);
    } finally {
      release();
      this.emit('changed');
    }
  }

  /** Removes the jobs that are old or too many. */
  async prune(now = Date.now()): Promise<void> {
    const spare = this.all().filter(isRemovable);
    const stale = spare.filter(({ updated }, rank) => rank >= MAX_JOBS || now - updated > MAX_AGE_MS);
    for (const { id } of stale) await this.remove(id).catch(this.warn);
  }

  /** The job once it has ended here, or as it stands if it does not run here. */
  async wait(id: string): Promise<Job | undefined> {
    return this.runs.get(id)?.finished.promise ?? this.get(id);
  }

  async cancel(id: string): Promise<Job | undefined> {
    this.runs.get(id)?.cancel();
    return this.wait(id);
  }

  /** Says something to a running job's agent: into its turn where it can take that, else as its next prompt. */
  async message(id: string, text: string): Promise<'delivered' | 'queued'> {
    const run = this.runs.get(id);
    if (!run || !isActive(run.job)) throw new Error('That job is not running in this window.');
    return run.message(text);
  }

  sessionOf(id: string, index = 0): Session | undefined {
    return this.runs.get(id)?.sessions.get(index);
  }

  /** The session that a running job works in, as soon as it has one. Undefined if the job ends first. */
  async firstSessionOf(id: string): Promise<Session | undefined> {
    return this.runs.get(id)?.firstSession.promise;
  }

  /** A transcript as it is stored. */
  async threadOf(id: string, index = 0): Promise<Thread> {
    const { thread } = await readChatFile(this.files.transcript(id, index));
    new Reducer(thread, () => {}).cancelUnfinished();
    return thread;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.runs.values()].map((run) => run.interrupt()));
  }

  /** A stored chat's links say how its jobs stood when it was closed. */
  private async relink(chat: Session): Promise<void> {
    for (const { jobId } of chat.thread.entries.filter((entry) => entry.kind === 'job')) {
      const job = await this.get(jobId);
      if (job) linkInChat(chat, job, false);
    }
  }

  private async take<Data>(id: string): Promise<{ job: Job<Data>; release: () => void }> {
    const read = async (): Promise<Job<Data>> => {
      const job = await this.files.read(id);
      if (!job) throw new Error(`There is no job "${id}". It may have been removed.`);
      return abandoned(job) as Job<Data>;
    };
    await read();
    // A job shows as ended a moment before it lets go of its claim.
    const run = this.runs.get(id);
    if (run && !isActive(run.job)) await run.finished.promise;
    const release = await this.files.claim(id);
    try {
      return { job: await read(), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  private async run<Data>(
    from: Job<Data>,
    release: () => void,
    work: Work<Data>,
    options: RunOptions,
  ): Promise<StartedJob<Data>> {
    const job: Job<Data> = { ...from, state: 'running', started: Date.now(), updated: Date.now() };
    await this.files.write(job).catch((error: unknown) => {
      release();
      throw error;
    });
    const chat = job.chatId === undefined ? undefined : this.sessions.find(job.chatId);
    const changed = (now: Job, starting = false): void => {
      // Its chat may have been closed and opened again.
      const linked = this.sessions.find(now.chatId ?? '') ?? chat;
      if (linked) linkInChat(linked, now, starting);
      this.emit('changed');
    };
    const run = new JobRun(job, { files: this.files, changed, warn: this.warn }, options.signal);
    const cancel = (): void => run.cancel();
    if (options.endsWithChat && chat) chat.once('closed', cancel);
    else if (options.endsWithChat) cancel();
    this.runs.set(job.id, run as JobRun);
    this.started.add(job.id);
    changed(job, true);

    void run.perform(work).then(() => {
      chat?.off('closed', cancel);
      this.stored.set(job.id, run.job);
      this.runs.delete(job.id);
      release();
      run.finished.resolve(run.job);
      this.emit('changed');
      if (!isOrphan(run.job)) this.emit('ended', run.job, options.quiet ?? false);
    });
    return { id: job.id, ended: run.finished.promise };
  }

  private readonly warn = (error: unknown): void => {
    const line = `Jobs: ${messageOf(error)}`;
    if (!this.warned.has(line)) this.sessions.host.log.warn(line);
    this.warned.add(line);
  };
}
