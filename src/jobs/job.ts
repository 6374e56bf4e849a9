// A review, a rescue or a teammate's task, as it is listed and stored.
import type { Session } from '../agents/session/session.ts';
import type { Failure } from '../model/failure.ts';
import { compact, money } from '../model/format.ts';
import type { Cost, JobState, Tokens } from '../model/thread.ts';

export interface JobSpec<Data = unknown> {
  /** `review`, `rescue`…: whose code shows its result and resumes it. */
  kind: string;
  title: string;
  /** The folder that it is about, which decides the windows that list it. */
  cwd: string;
  /** The session of the chat that started it. That chat's thread gets a link to it. */
  chatId?: string;
  /** What its kind needs to show or resume it, as JSON. */
  data: Data;
}

export interface Outcome {
  state: 'completed' | 'failed' | 'cancelled';
  /** One line of plain text. */
  summary: string;
  /** Markdown, for a person or for the agent that asked. */
  result?: string;
  failure?: Failure;
}

/** One of a job's sessions. */
export interface Transcript {
  label: string;
  agentName: string;
  cost?: Cost;
  tokens?: Tokens;
}

export interface Job<Data = unknown> extends JobSpec<Data>, Partial<Omit<Outcome, 'state'>> {
  id: string;
  state: JobState;
  /** When it last started. */
  started: number;
  /** The time that it has run, over all its runs, as of `updated`. */
  elapsedMs: number;
  updated: number;
  progress?: string;
  transcripts: Transcript[];
  cost?: Cost;
  tokens?: Tokens;
  /** Its folder may hold work that exists nowhere else, so it is never cleaned up. */
  unapplied?: boolean;
}

export interface RunOptions {
  signal?: AbortSignal;
  /** Closing the chat that started it cancels it. */
  endsWithChat?: boolean;
  /** Whoever started it reports its end, so no notification does. */
  quiet?: boolean;
}

/** What a job's work is given. */
export interface JobContext<Data = unknown> {
  readonly job: Job<Data>;
  readonly signal: AbortSignal;
  /** A folder of its own, which is removed with it. */
  readonly dir: string;
  progress(text: string): void;
  /** Stores the transcript and counts the cost. A session that goes on from an earlier run gives that one's `index`. */
  watch(session: Session, label?: string, index?: number): void;
  /** Resolves once the change is on disk. */
  save(fields: Partial<Pick<Job<Data>, 'data' | 'title' | 'unapplied'>>): Promise<void>;
  /** Whether the job counts as interrupted if its work ends now, with this failure or none. */
  isInterrupted(failure?: Failure): boolean;
  /** The messages that could not be put into a running turn. They belong in the next prompt. */
  takeMessages(): string[];
}

/** Throwing fails the job, or cancels it if its signal is aborted. */
export type Work<Data = unknown> = (context: JobContext<Data>) => Promise<Outcome>;

export interface StartedJob<Data = unknown> {
  id: string;
  /** Never rejects. */
  ended: Promise<Job<Data>>;
}

export function isActive({ state }: Job): boolean {
  return state === 'running' || state === 'waiting';
}

export function isRemovable(job: Job): boolean {
  return !isActive(job) && !job.unapplied;
}

/** An interrupted job is not finished: the user may yet resume it. */
export function isClearable(job: Job): boolean {
  return isRemovable(job) && job.state !== 'interrupted';
}

/** True until a window has found that the job's own went away, and has said so in its summary. */
export function isOrphan({ state, summary }: Job): boolean {
  return state === 'interrupted' && summary === undefined;
}

/** Not every agent reports money. */
export function spentOn({ cost, tokens }: Pick<Job, 'cost' | 'tokens'>): string | undefined {
  return cost ? money(cost) : tokens && `${compact(tokens.total)} tokens`;
}

export function elapsedOf(job: Job, now = Date.now()): number {
  return job.elapsedMs + (isActive(job) ? now - job.updated : 0);
}
