// What the API, `parley.run` and tasks need from the window around them.
import type { Session } from '../../agents/session/session.ts';
import type { ReviewOptions } from '../../model/review/options.ts';
import type { Report } from '../../model/review/report.ts';
import type { RunOptions } from '../job.ts';
import type { TeamHost } from '../teammates/host.ts';

export interface AutomationHost extends Pick<TeamHost, 'sessions' | 'jobs' | 'launcher' | 'rescue'> {
  /** Where snapshots are kept. */
  storage: string;
  defaultAgent(): string;
  /** The folder that `cwd` is relative to. */
  folder(): string;
  /** The setting `parley.skills`. */
  skills(): unknown;
  /** Saves unsaved files, and names those that it could not. */
  save(folder: string): Promise<string[]>;
  review(options: ReviewOptions, extras: RunOptions & { onSession(session: Session): void }): Promise<Report>;
}
