import { isActive, type Job } from '../../jobs/job.ts';
import { isRescue } from '../../jobs/rescue/rescue.ts';
import { recentOf } from '../changes/register.ts';
import type { Parley } from '../parley.ts';

/** What can be done with a rescue. The menus in package.json go by these words. */
export type Tag = 'changes' | 'unapplied' | 'appliable' | 'undoable';

const COPY_STATES = { open: 'Ready to apply', applied: 'Applied', discarded: 'Discarded', unchanged: undefined };

export function stateName(parley: Parley, job: Job): string | undefined {
  if (!isRescue(job)) return undefined;
  const { copy, changeSets } = job.data;
  if (changeSets?.length && recentOf(parley).areUndone(changeSets)) return 'Undone';
  return copy && COPY_STATES[copy.state];
}

export function tagsOf(parley: Parley, job: Job): Tag[] {
  if (!isRescue(job) || isActive(job)) return [];
  const { copy, changeSets } = job.data;
  if (changeSets?.length) return recentOf(parley).areUndone(changeSets) ? ['changes'] : ['changes', 'undoable'];
  if (!copy || copy.state === 'unchanged') return [];
  return ['changes', copy.state === 'open' ? 'unapplied' : 'appliable'];
}
