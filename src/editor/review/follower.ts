// Keeps marks on their code while files are edited, replaced on disk, renamed or deleted.
import { join, relative } from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import type { StoredReview } from '../../jobs/review/shelf.ts';
import { linesOf } from '../../model/review/lines.ts';
import { stateIn } from '../../model/review/suggestion.ts';
import { tracker } from '../../model/review/tracking.ts';
import { inBatches } from '../../snapshots/disk.ts';
import { editorFiles } from '../editor-files.ts';
import { asReviewed, isInWorkingFile, type Mark, workingUri } from './mark.ts';

export interface Followed {
  marks(): Mark[];
  moved(marks: Mark[]): void;
  /** A finding's state or a file's name changed, which is stored. */
  amended(reviews: Set<StoredReview>): void;
}

/** The editor moves threads and squiggles by itself during a burst of typing. */
const SETTLE_MS = 200;

const pathOf = ({ review, finding }: Mark): string =>
  finding.location ? workingUri(review, finding.location.file).fsPath : '';

export class Follower implements vscode.Disposable {
  private byPath = new Map<string, Mark[]>();
  private readonly stale = new Set<string>();
  private timer?: NodeJS.Timeout;
  private working = Promise.resolve();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly followed: Followed) {
    const { workspace } = vscode;
    const watcher = workspace.createFileSystemWatcher('**');
    const touch = (uri: vscode.Uri): void => this.touch(uri.scheme === 'file' ? [uri.fsPath] : []);
    // A folder comes and goes in one event.
    const touchBelow = ({ fsPath }: vscode.Uri): void =>
      this.touch([...this.byPath.keys()].filter((path) => path.startsWith(fsPath)));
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

  reindex(): void {
    this.byPath = Map.groupBy(this.followed.marks(), pathOf);
    this.byPath.delete('');
  }

  follow(marks: Mark[]): Promise<void> {
    this.reindex();
    this.touch(marks.map(pathOf));
    return this.flush();
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    return (this.working = this.working.then(() => this.update()));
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

  private async update(): Promise<void> {
    const paths = [...this.stale];
    this.stale.clear();
    const moved: Mark[] = [];
    const amended = new Set<StoredReview>();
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
    if (amended.size > 0) this.followed.amended(amended);
    else if (moved.length > 0) this.followed.moved(moved);
  }

  private rename({ files }: vscode.FileRenameEvent): void {
    const renamed: Mark[] = [];
    for (const [path, marks] of this.byPath) {
      const move = files.find(({ oldUri }) => isInside(oldUri.fsPath, path));
      if (!move) continue;
      const now = join(move.newUri.fsPath, relative(move.oldUri.fsPath, path));
      for (const mark of marks) {
        const { review, finding } = mark;
        review.renames = [...new Map(review.renames).set(finding.location!.file, now)];
        renamed.push(mark);
      }
    }
    if (renamed.length === 0) return;
    void this.follow(renamed);
    this.followed.amended(new Set(renamed.map(({ review }) => review)));
  }
}

/** `marks` are one review's in one file, whose text is now `text`. */
function relocate(marks: Mark[], uri: vscode.Uri, text: string | undefined): void {
  const [{ review, finding: first }] = marks as [Mark];
  const { report } = review;
  const reviewed = report.sources.find(([file]) => file === first.location!.file)?.[1] ?? '';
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
