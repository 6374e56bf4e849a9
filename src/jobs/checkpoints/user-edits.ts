// What the user does to a folder's files in the editor while an agent works there.
import { type FileState, sameState } from '../../snapshots/files.ts';
import { mergeFile, readChanges, versionWith } from '../../snapshots/merge.ts';
import type { Snapshot, Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';

interface Edit {
  from: FileState | null;
  to: FileState | null;
}

export class UserEdits {
  /** Files and folders that the user moved, deleted or otherwise changed as a whole. */
  readonly moved = new Set<string>();
  /** Settles once the edits that are under way have been noted. */
  noted = Promise.resolve();
  private readonly edits = new Map<string, Edit[]>();

  constructor(readonly store: Store) {}

  waitFor(note: Promise<unknown>): void {
    this.noted = Promise.allSettled([this.noted, note]).then(() => {});
  }

  note(path: string, from: FileState | null, to: FileState | null): void {
    const edits = this.edits.get(path) ?? [];
    const last = edits.at(-1);
    if (last && sameState(last.to, from)) last.to = to;
    else this.edits.set(path, [...edits, { from, to }]);
  }

  /**
   * Takes the edits to these paths out of the difference between two checkpoints, by carrying them onto the first.
   * `entangled` are the files where that cannot be done.
   */
  async carryOnto(
    before: Snapshot,
    after: Snapshot,
    among: Set<string>,
  ): Promise<{ version: Version; entangled: Set<string> }> {
    const paths = [...this.edits.keys()].filter((path) => among.has(path));
    const states = new Map<string, FileState | null>();
    const entangled = new Set<string>();
    for (const { path, from } of await readChanges(this.store, before, after, paths)) {
      states.set(path, from);
      for (const edit of this.edits.get(path)!) {
        const { result, conflict } = mergeFile(edit, states.get(path) ?? null);
        if (conflict) entangled.add(path);
        else states.set(path, result);
      }
    }
    this.edits.clear();
    return { version: await versionWith(this.store, before, states), entangled };
  }
}
