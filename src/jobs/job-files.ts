// Each job has a folder. Only the window that holds its claim writes there.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { claim, isClaimed } from '../disk/claim.ts';
import { makeFolder } from '../disk/make-folder.ts';
import { namesIn, readRecord, writeRecord } from '../snapshots/disk.ts';
import { isActive, type Job } from './job.ts';

const JOB_ID = /^[0-9a-f]{12}$/;

export class JobFiles {
  private readonly root: string;

  constructor(storage: string) {
    this.root = join(storage, 'jobs');
  }

  dir(id: string): string {
    return join(this.root, id);
  }

  transcript(id: string, index: number): string {
    return join(this.dir(id), `transcript-${index}.jsonl`);
  }

  async ids(): Promise<string[]> {
    return (await namesIn(this.root)).filter((name) => JOB_ID.test(name));
  }

  /** As it was written, whether or not its window is still there. */
  async read(id: string): Promise<Job | null> {
    return JOB_ID.test(id) ? readRecord<Job>(join(this.dir(id), 'job.json')) : null;
  }

  async current(id: string): Promise<Job | null> {
    const job = await this.read(id);
    if (!job || !isActive(job) || (await isClaimed(id))) return job;
    // It may have ended between the two looks.
    const again = await this.read(id);
    return again && abandoned(again);
  }

  /** Resolves to the function that gives the claim up. */
  async claim(id: string): Promise<() => void> {
    const release = await claim(id);
    if (!release) throw new Error('This job is busy, in this window or in another.');
    return release;
  }

  async write(job: Job): Promise<void> {
    await makeFolder(this.dir(job.id));
    await writeRecord(join(this.dir(job.id), 'job.json'), job);
  }

  async remove(id: string): Promise<void> {
    await rm(this.dir(id), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A job as it stands when no window is running it. */
export function abandoned(job: Job): Job {
  return isActive(job) ? { ...job, state: 'interrupted', progress: undefined } : job;
}
