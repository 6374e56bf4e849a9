// Reviews on disk, one file each, so that findings outlive the window.
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../model/failure.ts';
import type { ReviewOptions } from '../../model/review/options.ts';
import type { Report } from '../../model/review/report.ts';
import { namesIn, readRecord, writeRecord } from '../../snapshots/disk.ts';
import { queue } from '../../snapshots/queue.ts';

export interface StoredReview {
  report: Report;
  /** What runs it again. `cwd` is the report's root as the editor spells it, which may be through a link. */
  options: ReviewOptions & { cwd: string };
  /** Files that were renamed since, as `[reviewed name, absolute path now]`. */
  renames: [string, string][];
}

export class Shelf {
  private readonly writing = queue();

  constructor(
    private readonly dir: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** Newest first. A file that cannot be read is reported and left as it is. */
  async load(): Promise<StoredReview[]> {
    const reviews: StoredReview[] = [];
    for (const name of (await namesIn(this.dir)).filter((each) => each.endsWith('.json'))) {
      try {
        const review = await readRecord<StoredReview>(join(this.dir, name));
        if (!isReview(review)) throw new Error('It is not a review.');
        reviews.push(review);
      } catch (error) {
        this.warn(`The stored review ${name} could not be read. ${messageOf(error)}`);
      }
    }
    return reviews.sort((a, b) => b.report.startedAt - a.report.startedAt);
  }

  /** The reviews that it replaces stay on disk unless it got there itself, since it holds their dismissals. */
  save(review: StoredReview, replaced: StoredReview[] = []): Promise<void> {
    return this.inOrder(async () => {
      await mkdir(this.dir, { recursive: true, mode: 0o700 });
      await writeRecord(this.fileOf(review), review);
      for (const old of replaced) await rm(this.fileOf(old), { force: true });
    });
  }

  remove(review: StoredReview): Promise<void> {
    return this.inOrder(() => rm(this.fileOf(review), { force: true }));
  }

  private fileOf({ report }: StoredReview): string {
    return join(this.dir, `${report.id}.json`);
  }

  private inOrder(step: () => Promise<void>): Promise<void> {
    const failed = (error: unknown): void => this.warn(`A review could not be stored. ${messageOf(error)}`);
    return this.writing(step).catch(failed);
  }
}

function isReview(record: StoredReview | null): record is StoredReview {
  const { report, options, renames } = record ?? {};
  return !!options?.cwd && [report?.findings, report?.sources, renames].every(Array.isArray);
}
