// The reviews of this window and their findings. Threads, problems and the view are all drawn from it.
import * as vscode from 'vscode';
import type { Shelf, StoredReview } from '../../jobs/review/shelf.ts';
import type { Finding } from '../../model/review/report.ts';
import { Follower } from './follower.ts';
import { type Mark, marksOf } from './mark.ts';

const MAX_REVIEWS = 20;

export class Board implements vscode.Disposable {
  /** Newest first. */
  reviews: StoredReview[] = [];
  private marks = new Map<StoredReview, Mark[]>();
  private readonly changed = new vscode.EventEmitter<Mark[] | undefined>();
  /** Gives the marks that moved, or nothing when reviews or states changed. */
  readonly onDidChange = this.changed.event;
  private readonly follower = new Follower({
    marks: () => this.all(),
    moved: (marks) => this.changed.fire(marks),
    amended: (reviews) => this.amended(reviews),
  });

  constructor(private readonly shelf: Shelf) {}

  async load(): Promise<void> {
    await this.show(await this.shelf.load());
  }

  all(): Mark[] {
    return this.reviews.flatMap((review) => this.marksOf(review));
  }

  open(): Mark[] {
    return this.all().filter(({ finding }) => finding.state === 'open');
  }

  marksOf(review: StoredReview): Mark[] {
    return this.marks.get(review) ?? [];
  }

  find(reportId: string): StoredReview | undefined {
    return this.reviews.find(({ report }) => report.id === reportId);
  }

  /** It takes the place of the last review of the same target, whose findings it has followed up. */
  async add(review: StoredReview): Promise<void> {
    const { root, series } = review.report;
    const isReplaced = ({ report }: StoredReview): boolean => report.root === root && report.series === series;
    const replaced = this.reviews.filter(isReplaced);
    const kept = this.reviews.filter((other) => !isReplaced(other));
    const gone = [...replaced, ...kept.splice(MAX_REVIEWS - 1)];
    // The user may have dismissed a finding while the report was being put together.
    const earlier = replaced.flatMap(({ report }) => report.findings);
    const dismissed = new Set(earlier.filter(({ state }) => state === 'dismissed').map(({ id }) => id));
    for (const finding of review.report.findings) if (dismissed.has(finding.id)) finding.state = 'dismissed';
    await Promise.all([this.show([review, ...kept]), this.shelf.save(review, gone)]);
  }

  async remove(review: StoredReview): Promise<void> {
    await Promise.all([this.show(this.reviews.filter((other) => other !== review)), this.shelf.remove(review)]);
  }

  setState(marks: Mark[], state: Finding['state']): void {
    for (const { finding } of marks) finding.state = state;
    this.amended(new Set(marks.map(({ review }) => review)));
  }

  /** Resolves once every mark is where its code is now. */
  settled(): Promise<void> {
    return this.follower.flush();
  }

  dispose(): void {
    this.follower.dispose();
    this.changed.dispose();
  }

  /** They are drawn once, when the new ones' marks have been placed. */
  private show(reviews: StoredReview[]): Promise<void> {
    const added = reviews.filter((review) => !this.marks.has(review));
    this.marks = new Map(reviews.map((review) => [review, this.marks.get(review) ?? marksOf(review)]));
    this.reviews = reviews.toSorted((a, b) => b.report.startedAt - a.report.startedAt);
    return this.follower.follow(added.flatMap((review) => this.marksOf(review)));
  }

  private amended(reviews: Set<StoredReview>): void {
    for (const review of reviews) if (this.marks.has(review)) void this.shelf.save(review);
    this.changed.fire(undefined);
  }
}
