// Finds the hunks that wait for Keep or Undo in a document as it is now.
import type * as vscode from 'vscode';
import { type ChangeSet, loadChangeSet, readChangeSet } from '../../jobs/checkpoints/change-set.ts';
import { FileHunks, type PlacedHunk } from '../../jobs/checkpoints/hunks.ts';
import type { Selection } from '../../jobs/checkpoints/steps.ts';
import { readChanges } from '../../snapshots/merge.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { bytesOf, realFile } from './desk.ts';
import type { RecentChanges } from './recent.ts';

export interface OpenHunk extends PlacedHunk {
  selection: Selection;
}

export class OpenHunks {
  private readonly sets = new Map<string, Promise<ChangeSet | null>>();
  /** By document, so that a file's versions are in memory only while it is open. */
  private readonly files = new WeakMap<vscode.TextDocument, Map<string, Promise<FileHunks | null>>>();
  private placed = new WeakMap<vscode.TextDocument, { version: number; hunks: Promise<OpenHunk[]> }>();

  constructor(
    private readonly storage: string,
    private readonly recent: RecentChanges,
  ) {}

  update(set: ChangeSet): void {
    this.sets.set(set.id, Promise.resolve(set));
    this.placed = new WeakMap();
  }

  /** The change sets with something open in this file, oldest first. */
  async setsOver(uri: vscode.Uri): Promise<{ set: ChangeSet; path: string }[]> {
    const open = this.recent.open();
    const file = open.length > 0 ? await realFile(uri) : null;
    if (file === null) return [];
    const sets = await Promise.all(open.map(({ id }) => this.read(id)));
    return sets.flatMap((set) => {
      const path = set && relativeTo(set.folder, file);
      return set && path && set.files.some((each) => each.path === path && each.marks.includes('open'))
        ? [{ set, path }]
        : [];
    });
  }

  /** From top to bottom. */
  in(document: vscode.TextDocument): Promise<OpenHunk[]> {
    const { version } = document;
    if (this.placed.get(document)?.version !== version)
      this.placed.set(document, { version, hunks: this.place(document) });
    return this.placed.get(document)!.hunks;
  }

  private async place(document: vscode.TextDocument): Promise<OpenHunk[]> {
    const sets = await this.setsOver(document.uri);
    if (sets.length === 0) return [];
    const current = await bytesOf(document);
    const lists = sets.map(async ({ set, path }) => {
      const { marks } = set.files.find((file) => file.path === path)!;
      const placed = (await this.hunksOf(document, set.id, path))?.place(marks, current) ?? [];
      return placed.map((hunk) => ({ ...hunk, selection: { id: set.id, path, hunk: hunk.index } }));
    });
    // Of two that start on one line only the later is shown, since it has to be settled first.
    const byLine = new Map((await Promise.all(lists)).flat().map((hunk) => [hunk.start, hunk]));
    return [...byLine.values()].sort((a, b) => a.start - b.start);
  }

  private read(id: string): Promise<ChangeSet | null> {
    if (!this.sets.has(id))
      this.sets.set(
        id,
        readChangeSet(this.storage, id).catch(() => null),
      );
    return this.sets.get(id)!;
  }

  /** Null once the change set has expired. */
  private hunksOf(document: vscode.TextDocument, id: string, path: string): Promise<FileHunks | null> {
    const known = this.files.get(document) ?? new Map<string, Promise<FileHunks | null>>();
    this.files.set(document, known);
    const load = async (): Promise<FileHunks | null> => {
      const { set, store } = await loadChangeSet(this.storage, id);
      const [change] = await readChanges(store, set.before, set.after, [path]);
      return change ? new FileHunks(change) : null;
    };
    if (!known.has(id))
      known.set(
        id,
        load().catch(() => null),
      );
    return known.get(id)!;
  }
}
