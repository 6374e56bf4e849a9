import { isActive, type Job } from '../../jobs/job.ts';
import { isRescue } from '../../jobs/rescue/rescue.ts';

/** What can be done with a rescue. The menus in package.json go by these words. */
export type Tag = 'changes' | 'unapplied' | 'appliable' | 'undoable';

const COPY_STATES = { open: 'Ready to apply', applied: 'Applied', discarded: 'Discarded', unchanged: undefined };

export function stateName(job: Job): string | undefined {
  return isRescue(job) && job.data.copy ? COPY_STATES[job.data.copy.state] : undefined;
}

export function tagsOf(job: Job): Tag[] {
  if (!isRescue(job) || isActive(job)) return [];
  const { copy, changeSets } = job.data;
  if (changeSets?.length) return ['changes', 'undoable'];
  if (!copy || copy.state === 'unchanged') return [];
  return ['changes', copy.state === 'open' ? 'unapplied' : 'appliable'];
}
