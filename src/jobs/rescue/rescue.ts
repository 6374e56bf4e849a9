// What is stored about a rescue, and what running one needs.
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import type { Sessions } from '../../agents/sessions.ts';
import type { Attachment } from '../../model/thread.ts';
import type { Snapshot } from '../../snapshots/snapshot.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { JobList } from '../job-list.ts';
import type { Job, JobContext, RunOptions } from '../job.ts';
import type { RescueOptions } from './options.ts';

export interface RescueSettings {
  agent: string;
  tries: number;
  approveCommands: boolean;
  setupCommand: string;
  copyIgnored: string[];
}

export interface RescueHost {
  jobs: JobList;
  sessions: Sessions;
  checkpoints: Checkpoints;
  storage: string;
  /** The environment of the set-up and check commands. */
  env: Record<string, string | undefined>;
  settings: RescueSettings;
}

export interface RescueRequest extends Omit<RescueOptions, 'context'>, RunOptions {
  cwd: string;
  /** The other workspace folders. Only a rescue in the working tree gets them. */
  folders?: string[];
  attachments?: Attachment[];
  /** Takes the place of Parley's own approvals. `ask` leaves every request to the user. */
  permissions?: 'ask' | PermissionPolicy;
}

/** A background rescue's copy of the folder. */
export interface Copy {
  /** The copy after its set-up, before the agent saw it. */
  base: Snapshot;
  /** Its files when the copy was removed. */
  result?: Snapshot;
  state: 'open' | 'applied' | 'discarded' | 'unchanged';
  /** Files that the agent wrote there and that Apply cannot carry, being ignored or too large. */
  stranded: string[];
}

export interface RescueData {
  place: 'tree' | 'copy' | 'locked';
  problem: string;
  agent: string;
  model?: string;
  effort?: string;
  skill?: string;
  check?: string;
  tries: number;
  /** It was started with a policy other than Parley's own, so resuming it approves nothing either. */
  strict: boolean;
  /** Kept here only until the agent has had them. */
  attachments?: Attachment[];
  copy?: Copy;
  /** The checkpoints' lists of what it changed in the working tree. */
  changeSets?: string[];
}

export type RescueJob = Job<RescueData>;

/** One run of a rescue. */
export interface RescueRun {
  context: JobContext<RescueData>;
  request: RescueRequest;
  host: RescueHost;
}

export function isRescue(job: Job): job is RescueJob {
  return job.kind === 'rescue';
}

export function saveData(
  { context }: RescueRun,
  fields: Partial<RescueData>,
  unapplied = context.job.unapplied,
): Promise<void> {
  return context.save({ data: { ...context.job.data, ...fields }, unapplied });
}
