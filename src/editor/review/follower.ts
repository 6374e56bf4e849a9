// Keeps marks on their code while files are edited, replaced on disk, renamed or deleted.
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { isInside, movedTo } from '../../agents/paths.ts';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { linesOf } from '../../model/review/lines.ts';
import { sourceOf } from '../../model/review/report.ts';
import { stateIn } from '../../model/review/suggestion.ts';
import { tracker } from '../../model/review/tracking.ts';
import { inBatches } from '../../snapshots/disk.ts';
import { queue } from '../../snapshots/queue.ts';
import { editorFiles } from '../editor-files.ts';
import { asReviewed, isInWorkingFile, type Mark } from './mark.ts';

export interface Followed {
  marks(): Mark[];
  moved(marks: Mark[]): void;
  /** More has changed than places. In `reviews` it is a finding's state or a file's name, which is stored. */
  amended(reviews: Set<StoredReview>): void;
}

/** The editor moves threads and squiggles by itself during a burst of typing. */
const SETTLE_MS = 200;

export class Follower implements vscode.Disposable {
  private byPath = new Map<string, Mark[]>();
  /** Every folder above those paths. A folder comes and goes in one event. */
  private folders = new Set<string>();
  private readonly stale = new Set<string>();
  private timer?: NodeJS.Timeout;
  private readonly working = queue();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly followed: Followed) {
    const { workspace } = vscode;
    const watcher = workspace.createFileSystemWatcher('**');
    const touch = (uri: vscode.Uri): void => this.touch(uri.scheme === 'file' ? [uri.fsPath] : []);
    const touchBelow = (uri: vscode.Uri): void => this.touch(this.pathsAt(uri));
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidChange(touch),
      watcher.onDidCreate(touchBelow),
      watcher.onDidDelete(touchBelow),
      workspace.onDidOpenTextDocument(({ uri }) => touch(uri)),
      workspace.onDidChangeTextDocument(({ document }) => touch(document.uri)),
      workspace.onDidCloseTextDocument(({ uri }) => touch(uri)),
      workspace.onDidRenameFiles((event) => this.rename(event)),
    );
  }

  /** For when the marks or their files are no longer the same ones. `fresh` have yet to be placed. */
  follow(fresh: Mark[], amended = new Set<StoredReview>()): Promise<void> {
    this.byPath = byWorkingPath(this.followed.marks());
    this.folders = new Set();
    for (const path of this.byPath.keys()) {
      for (let folder = dirname(path); !this.folders.has(folder); folder = dirname(folder)) this.folders.add(folder);
    }
    return this.working(async () => {
      await this.update([...byWorkingPath(fresh).keys()], amended);
      this.followed.amended(amended);
    });
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    return this.working(async () => {
      const paths = [...this.stale];
      this.stale.clear();
      const amended = new Set<StoredReview>();
      const moved = await this.update(paths, amended);
      if (amended.size > 0) this.followed.amended(amended);
      else if (moved.length > 0) this.followed.moved(moved);
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private touch(paths: string[]): void {
    const known = paths.filter((path) => this.byPath.has(path));
    if (known.length === 0) return;
    for (const path of known) this.stale.add(path);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.flush(), SETTLE_MS);
  }

  private pathsAt({ fsPath }: vscode.Uri): string[] {
    if (this.folders.has(fsPath)) return [...this.byPath.keys()].filter((path) => isInside(fsPath, path));
    return this.byPath.has(fsPath) ? [fsPath] : [];
  }

  /** Gives the marks that moved, and adds to `amended`. */
  private async update(paths: string[], amended: Set<StoredReview>): Promise<Mark[]> {
    const moved: Mark[] = [];
    await inBatches(paths, async (path) => {
      const text = await editorFiles.read(path).catch(() => undefined);
      for (const [review, marks] of Map.groupBy(this.byPath.get(path) ?? [], (mark) => mark.review)) {
        const before = marks.map(({ uri, place, finding }) => ({
          where: JSON.stringify([uri.toString(), place]),
          state: finding.state,
        }));
        relocate(marks, vscode.Uri.file(path), text);
        marks.forEach((mark, index) => {
          if (JSON.stringify([mark.uri.toString(), mark.place]) !== before[index]!.where) moved.push(mark);
          if (mark.finding.state !== before[index]!.state) amended.add(review);
        });
      }
    });
    return moved;
  }

  private rename({ files }: vscode.FileRenameEvent): void {
    const moves = files.flatMap(({ oldUri, newUri }) =>
      this.pathsAt(oldUri).flatMap((path) => {
        const now = movedTo(path, oldUri.fsPath, newUri.fsPath)!;
        return this.byPath.get(path)!.map((mark) => ({ mark, now }));
      }),
    );
    const byReview = Map.groupBy(moves, ({ mark }) => mark.review);
    for (const [review, own] of byReview) {
      const names = own.map(({ mark, now }) => [mark.finding.location!.file, now] as const);
      review.renames = [...new Map([...review.renames, ...names])];
    }
    if (moves.length > 0)
      void this.follow(
        moves.map(({ mark }) => mark),
        new Set(byReview.keys()),
      );
  }
}

/** By the path that their file has now, as the editor spells it. */
function byWorkingPath(marks: Mark[]): Map<string, Mark[]> {
  const byPath = new Map<string, Mark[]>();
  const placed = marks.filter(({ finding }) => finding.location);
  for (const [{ options, renames }, own] of Map.groupBy(placed, ({ review }) => review)) {
    const renamed = new Map(renames);
    for (const [file, inFile] of Map.groupBy(own, ({ finding }) => finding.location!.file)) {
      const { fsPath } = vscode.Uri.file(renamed.get(file) ?? join(options.cwd, file));
      byPath.set(fsPath, inFile.concat(byPath.get(fsPath) ?? []));
    }
  }
  return byPath;
}

/** `marks` are one review's in one file, whose text is now `text`. */
function relocate(marks: Mark[], uri: vscode.Uri, text: string | undefined): void {
  const [{ review, finding: first }] = marks as [Mark];
  const { report } = review;
  const reviewed = sourceOf(report, first.location!.file) ?? '';
  const lines = linesOf(text ?? '');
  // Another branch's findings join the working file only once that is the file that was reviewed.
  const isSameCode = (): boolean => marks.some(isInWorkingFile) || lines.join('\n') === linesOf(reviewed).join('\n');
  const track = text !== undefined && (report.checkedOut || isSameCode()) && tracker(reviewed, text);
  for (const mark of marks) {
    const location = mark.finding.location!;
    Object.assign(mark, track ? { uri, place: track(location) } : asReviewed(report, location));
    if (!track) continue;
    mark.indent = Math.max(0, lines[mark.place.line - 1]?.search(/\S/) ?? 0);
    mark.finding.state = stateIn(lines, mark.place, mark.finding);
  }
}
