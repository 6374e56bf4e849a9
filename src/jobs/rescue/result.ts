// What can be done with a background rescue once it has ended.
import { Inapplicable } from '../../model/failure.ts';
import { hold } from '../../snapshots/prune.ts';
import { openStore, type Store } from '../../snapshots/store.ts';
import { changesIn, type CopyChanges, copyDir, dropCopy, strandedIn } from './copy.ts';
import type { Copy, RescueData, RescueHost, RescueJob } from './rescue.ts';

type Host = Pick<RescueHost, 'jobs' | 'storage'>;

export interface RescueResult extends CopyChanges {
  store: Store;
  dir: string;
}

export async function resultOf({ jobs, storage }: Host, job: RescueJob): Promise<RescueResult> {
  if (!job.data.copy) throw new Error(`"${job.title}" has no copy with changes.`);
  const store = await openStore(storage, job.cwd);
  const dir = await copyDir(jobs.files.dir(job.id), store);
  return { store, dir, ...(await changesIn(store, dir, job.data.copy)) };
}

/** `apply` says whether all of the result has reached the user's folder. Only then is the copy removed. */
export async function applyRescue(
  host: Host,
  id: string,
  apply: (result: RescueResult) => Promise<boolean>,
): Promise<RescueJob> {
  return settle(host, id, async (job, copy) => {
    const result = await resultOf(host, job);
    if (!(await apply(result))) return copy;
    // An interrupted run never got to list these.
    const unlisted = job.state === 'interrupted' ? strandedIn(result.dir, await host.jobs.threadOf(id), result) : [];
    const stranded = [...new Set([...copy.stranded, ...unlisted])];
    if (stranded.length === 0) return { ...copy, result: result.result, state: 'applied' };
    // The copy stays for those files, with nothing left to apply a second time.
    await hold(result.store, id, [result.result.tree]);
    return { ...copy, base: result.result, stranded };
  });
}

/** The result stays in the store for as long as a checkpoint does, so that it can still be seen and applied. */
export async function discardRescue(host: Host, id: string): Promise<RescueJob> {
  return settle(host, id, async (job, copy) => {
    // A notification's Discard button can outlast the copy.
    if (copy.state === 'applied') throw new Inapplicable(`"${job.title}" has been applied. Undo Rescue takes it back.`);
    const last = await resultOf(host, job).catch(() => undefined);
    return { ...copy, result: last?.result ?? copy.base, state: 'discarded', stranded: [] };
  });
}

async function settle(
  host: Host,
  id: string,
  decide: (job: RescueJob, copy: Copy) => Promise<Copy>,
): Promise<RescueJob> {
  return host.jobs.update<RescueData>(
    id,
    async (job) => {
      if (!job.data.copy) throw new Error(`"${job.title}" has no copy with changes.`);
      const copy = await decide(job, job.data.copy);
      return { data: { ...job.data, copy }, unapplied: copy.state === 'open' };
    },
    async (job) => {
      // A folder that is gone has no store to open; its copy goes when the job does.
      const store = job.unapplied ? undefined : await openStore(host.storage, job.cwd).catch(() => undefined);
      if (store) await dropCopy(store, job, await copyDir(host.jobs.files.dir(id), store));
    },
  );
}
