import { JobList } from '../../jobs/job-list.ts';
import { isActive, type Job } from '../../jobs/job.ts';
import type { Parley } from '../parley.ts';

/** What the Jobs view can do with the jobs of one kind. */
export interface JobKind {
  /** Without it, the job's `result` opens as text. */
  showResult?(job: Job): unknown;
  resume?(job: Job): unknown;
  /** Without it, a job can be resumed unless it completed. */
  canResume?(job: Job): boolean;
  /** The buttons on the notification that it has completed or failed. Without it, there is one that shows the result. */
  buttons?(job: Job): Record<string, () => unknown> | undefined;
  /** What a job that completed is called, if not "Done". */
  stateName?(job: Job): string | undefined;
  /** The icon of a job that completed, where a tick would say too much. */
  icon?: string;
  /** Words for the `viewItem` of an ended job's menus. */
  tags?(job: Job): string[];
  /** What a job whose window went away never got to record. */
  recover?: (job: Job) => Promise<Partial<Job>>;
}

export const jobKinds = new Map<string, JobKind>();

const lists = new WeakMap<Parley, JobList>();

export function jobsOf(parley: Parley): JobList {
  if (!lists.has(parley)) lists.set(parley, new JobList(parley.context.globalStorageUri.fsPath, parley.sessions));
  return lists.get(parley)!;
}

export function canResume(job: Job): boolean {
  const kind = jobKinds.get(job.kind);
  return !isActive(job) && !!kind?.resume && (kind.canResume?.(job) ?? job.state !== 'completed');
}
