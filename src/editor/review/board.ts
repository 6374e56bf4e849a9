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
  private readonly marks = new Map<StoredReview, Mark[]>();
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
    await Promise.all((await this.shelf.load()).map((review) => this.put(review)));
    this.changed.fire(undefined);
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
    const others = this.reviews;
    const replaced = others.filter(({ report }) => report.root === root && report.series === series);
    // The user may have dismissed a finding while a panel was cross-checking it.
    const earlier = replaced.flatMap(({ report }) => report.findings);
    const dismissed = new Set(earlier.filter(({ state }) => state === 'dismissed').map(({ id }) => id));
    for (const finding of review.report.findings) if (dismissed.has(finding.id)) finding.state = 'dismissed';
    await Promise.all([this.put(review), this.shelf.save(review)]);
    await this.remove([...replaced, ...others.filter((other) => !replaced.includes(other)).slice(MAX_REVIEWS - 1)]);
  }

  async remove(reviews: StoredReview[]): Promise<void> {
    this.reviews = this.reviews.filter((review) => !reviews.includes(review));
    for (const review of reviews) this.marks.delete(review);
    this.follower.reindex();
    this.changed.fire(undefined);
    await Promise.all(reviews.map((review) => this.shelf.remove(review)));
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

  private async put(review: StoredReview): Promise<void> {
    const marks = marksOf(review);
    this.marks.set(review, marks);
    this.reviews = [...this.reviews, review].sort((a, b) => b.report.startedAt - a.report.startedAt);
    await this.follower.follow(marks);
  }

  private amended(reviews: Set<StoredReview>): void {
    for (const review of reviews) if (this.marks.has(review)) void this.shelf.save(review);
    this.changed.fire(undefined);
  }
}
