// What the user does to a folder's files in the editor while an agent works there.
import { type FileState, sameState } from '../../snapshots/files.ts';
import { mergeFile, readChanges, versionWith } from '../../snapshots/merge.ts';
import type { Snapshot, Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';

type State = FileState | null;

interface Edit {
  from: State;
  to: State;
  during: UserEdits['during'];
}

export class UserEdits {
  /** Files and folders that the user moved, deleted or otherwise changed as a whole. */
  readonly moved = new Set<string>();
  /** Settles once the edits that are under way have been noted. */
  noted = Promise.resolve();
  /** The checkpoint that is being taken, which may or may not see an edit. */
  during: 'first' | 'second' | null = 'first';
  private readonly edits = new Map<string, Edit[]>();

  constructor(readonly store: Store) {}

  waitFor(note: Promise<unknown>): void {
    this.noted = Promise.allSettled([this.noted, note]).then(() => {});
  }

  get paths(): string[] {
    return [...this.edits.keys()];
  }

  note(path: string, from: State, to: State): void {
    const { during } = this;
    const edits = this.edits.get(path) ?? [];
    const last = edits.at(-1);
    if (last && !during && !last.during && sameState(last.to, from)) last.to = to;
    else this.edits.set(path, [...edits, { from, to, during }]);
  }

  /**
   * Takes the edits to these paths out of the difference between two checkpoints, by carrying them onto the first.
   * One that the agent has wiped out thereby becomes a change of the agent's, and can be brought back.
   * `entangled` are the files where an edit builds on the agent's lines, and that part cannot be carried.
   * `overwritten` has the last save of those where the agent has then written over it.
   */
  async carryOnto(
    before: Snapshot,
    after: Snapshot,
    among: Set<string>,
  ): Promise<{ version: Version; entangled: Set<string>; overwritten: Map<string, State> }> {
    const paths = this.paths.filter((path) => among.has(path));
    const [first, second] = await Promise.all([this.statesIn(before, paths), this.statesIn(after, paths)]);
    const states = new Map<string, State>();
    const entangled = new Set<string>();
    const overwritten = new Map<string, State>();
    for (const path of paths) {
      let state = first.get(path) ?? null;
      const last = second.get(path) ?? null;
      for (const edit of between(this.edits.get(path)!, state, last)) {
        // This way round, an overlap keeps the lines from before the agent.
        const { result, conflict } = mergeFile({ from: edit.from, to: state }, edit.to);
        state = result;
        if (!conflict) continue;
        entangled.add(path);
        if (!sameState(mergeFile(edit, last).result, last)) overwritten.set(path, edit.to);
      }
      states.set(path, state);
    }
    this.edits.clear();
    return { version: await versionWith(this.store, before, states), entangled, overwritten };
  }

  private async statesIn(version: Version, paths: string[]): Promise<Map<string, State>> {
    const files = await readChanges(this.store, { tree: this.store.emptyTree }, version, paths);
    return new Map(files.map(({ path, to }) => [path, to]));
  }
}

/** The edits that the first checkpoint did not see, and the second did. */
function between(edits: Edit[], first: State, second: State): Edit[] {
  const later = edits.slice(edits.findLastIndex(({ during, to }) => during === 'first' && sameState(to, first)) + 1);
  const unseen = later.findIndex(({ during, from }) => during === 'second' && sameState(from, second));
  return unseen < 0 ? later : later.slice(0, unseen);
}
