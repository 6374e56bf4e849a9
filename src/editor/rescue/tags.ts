import { isActive, type Job } from '../../jobs/job.ts';
import { isRescue, type RescueJob } from '../../jobs/rescue/rescue.ts';
import { recentOf } from '../changes/register.ts';
import type { Parley } from '../parley.ts';

/** What can be done with a rescue. The menus in package.json go by these words. */
export type Tag = 'changes' | 'unapplied' | 'appliable' | 'undoable';

const COPY_STATES = { open: 'Ready to apply', applied: 'Applied', discarded: 'Discarded', unchanged: undefined };

/** What it did to the user's own files: its turns, or the applying of its copy. Oldest first. */
export function changeSetsOf(parley: Parley, { id, data }: RescueJob): string[] {
  if (!data.copy) return data.changeSets ?? [];
  return recentOf(parley)
    .all()
    .flatMap((set) => (set.jobId === id ? set.id : []));
}

export function stateName(parley: Parley, job: Job): string | undefined {
  if (!isRescue(job)) return undefined;
  const sets = changeSetsOf(parley, job);
  if (sets.length > 0 && !job.unapplied && recentOf(parley).areUndone(sets)) return 'Undone';
  return job.data.copy && COPY_STATES[job.data.copy.state];
}

export function tagsOf(parley: Parley, job: Job): Tag[] {
  if (!isRescue(job) || isActive(job)) return [];
  const { copy } = job.data;
  const sets = changeSetsOf(parley, job);
  // One that was applied only in part has the rest in its copy.
  if (!recentOf(parley).areUndone(sets))
    return copy?.state === 'open' ? ['changes', 'undoable', 'unapplied'] : ['changes', 'undoable'];
  if (sets.length > 0 && !copy) return ['changes'];
  if (!copy || copy.state === 'unchanged') return [];
  return ['changes', copy.state === 'open' ? 'unapplied' : 'appliable'];
}
