import { isActive, type Job } from '../../jobs/job.ts';
import { isRescue } from '../../jobs/rescue/rescue.ts';

/** What can be done with a rescue. The menus in package.json go by these words. */
export type Tag = 'changes' | 'unapplied' | 'appliable' | 'undoable';

export function tagsOf(job: Job): Tag[] {
  if (!isRescue(job) || isActive(job)) return [];
  const { copy, changeSets } = job.data;
  if (changeSets?.length) return ['changes', 'undoable'];
  if (!copy || copy.state === 'unchanged') return [];
  return ['changes', copy.state === 'open' ? 'unapplied' : 'appliable'];
}
