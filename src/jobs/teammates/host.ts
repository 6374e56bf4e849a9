// What teammates and the review loop need from the window around them.
import type { LauncherHost } from '../../agents/profiles/host.ts';
import type { Sessions } from '../../agents/sessions.ts';
import type { ReviewOptions } from '../../model/review/options.ts';
import type { Report } from '../../model/review/report.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { JobList } from '../job-list.ts';
import type { RunOptions, StartedJob } from '../job.ts';
import type { RescueOptions } from '../rescue/options.ts';
import type { RescueRequest } from '../rescue/rescue.ts';

export interface ReviewExtras extends RunOptions {
  chatId: string;
  profileDefaults?: boolean;
  onJob?(id: string): void;
}

export interface TeamHost {
  sessions: Sessions;
  launcher: LauncherHost;
  jobs: JobList;
  checkpoints: Checkpoints;
  /** The ids in `parley.teammates`, as they are now. */
  teammates: () => string[];
  /** The palette's own review and rescue. */
  review(options: ReviewOptions, extras: ReviewExtras): Promise<Report>;
  rescue(options: RescueOptions, extras: RunOptions & Pick<RescueRequest, 'permissions'>): Promise<StartedJob>;
  /** How long a tool call waits before it answers with a job to poll. */
  waitMs?: number;
}
