// The time between two checkpoints of a folder, with what is known of who wrote what in it.
import { randomUUID } from 'node:crypto';
import { changesBetween, compare } from '../../snapshots/compare.ts';
import { type FileState, sameState } from '../../snapshots/files.ts';
import { mergeFile, readChanges, versionWith } from '../../snapshots/merge.ts';
import { isUnder, type Snapshot, type Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { differences, editTree } from '../../snapshots/trees.ts';
import { type ChangeSet, type Doubt, tracked } from './change-set.ts';

interface Edit {
  from: FileState | null;
  to: FileState | null;
}

export class Span {
  readonly started = Date.now();
  /** The files that the agent's edit tools have named. */
  readonly named = new Set<string>();
  /** The spans of other chats that ran beside this one. */
  readonly rivals = new Set<Span>();
  /** Files and folders that the user moved, deleted or otherwise changed as a whole. */
  readonly moved = new Set<string>();
  /** Another window ran a turn in this folder meanwhile. */
  sharedWithWindow = false;

  private readonly userEdits = new Map<string, Edit[]>();
  private notes = Promise.resolve();
  /** Every file that changed, by whomever. Known once it has ended. */
  private changed?: Set<string>;

  constructor(
    readonly store: Store,
    readonly before: Snapshot,
    readonly prompt: number,
    readonly kind: 'turn' | 'background' | 'interrupted',
  ) {}

  waitFor(note: Promise<unknown>): void {
    this.notes = Promise.allSettled([this.notes, note]).then(() => {});
  }

  noteUserEdit(path: string, from: FileState | null, to: FileState | null): void {
    const edits = this.userEdits.get(path) ?? [];
    const last = edits.at(-1);
    if (last && sameState(last.to, from)) last.to = to;
    else this.userEdits.set(path, [...edits, { from, to }]);
  }

  /** The agent's part of what changed, or null if it has none. */
  async end(after: Snapshot): Promise<ChangeSet | null> {
    const { store } = this;
    await this.notes;
    const all = await changesBetween(store, this.before, after);
    this.changed = new Set(all.map(({ path }) => path));
    const own = new Set([...this.changed].filter((path) => !this.belongsToRival(path)));
    const { version, entangled } = await this.withUserEdits(after, own);
    // What is not the agent's is made the same on both sides.
    const foreign = (await differences(store, version.tree, after.tree)).filter(({ path }) => !own.has(path));
    const tree = await editTree(store, version.tree, foreign);
    const changes = tree === this.before.tree && own.size === all.length ? all : await compare(store, tree, after.tree);
    const files = changes.map((each) =>
      tracked(each, entangled.has(each.path) ? 'edited' : this.doubtAbout(each.path, after)),
    );
    this.rivals.clear();
    this.userEdits.clear();
    if (changes.length === 0) return null;

    return {
      id: randomUUID(),
      folder: store.folder,
      prompt: this.prompt,
      before: narrowed({ ...version, tree }, own),
      after: narrowed(after, own),
      head: after.head,
      files,
      undos: [],
    };
  }

  /** The first checkpoint with the user's edits carried onto it, so that they are no part of the difference. */
  private async withUserEdits(
    after: Snapshot,
    own: Set<string>,
  ): Promise<{ version: Version; entangled: Set<string> }> {
    const paths = [...this.userEdits.keys()].filter((path) => own.has(path));
    const states = new Map<string, FileState | null>();
    const entangled = new Set<string>();
    for (const { path, from } of paths.length > 0 ? await readChanges(this.store, this.before, after, paths) : []) {
      states.set(path, from);
      for (const edit of this.userEdits.get(path)!) {
        const { result, conflict } = mergeFile(edit, states.get(path) ?? null);
        if (conflict) entangled.add(path);
        else states.set(path, result);
      }
    }
    return { version: await versionWith(this.store, this.before, states), entangled };
  }

  private belongsToRival(path: string): boolean {
    return (
      !this.named.has(path) && [...this.rivals].some((rival) => rival.named.has(path) && rival.mayHaveChanged(path))
    );
  }

  /** While it is open, any file may have. */
  mayHaveChanged(path: string): boolean {
    return this.changed?.has(path) ?? true;
  }

  private doubtAbout(path: string, after: Snapshot): Doubt | undefined {
    if (this.kind === 'interrupted') return 'interrupted';
    if (this.before.head !== after.head) return 'headMoved';
    if (isUnder(path, this.moved)) return 'edited';
    const named = this.named.has(path);
    const couldBe = (rival: Span): boolean => rival.named.has(path) || (!named && rival.kind === 'turn');
    const contested = [...this.rivals].some((rival) => rival.mayHaveChanged(path) && couldBe(rival));
    if (contested || this.sharedWithWindow) return 'otherTurn';
    return this.kind === 'background' && !named ? 'background' : undefined;
  }
}

function narrowed({ tree, modes }: Version, paths: Set<string>): Version {
  return { tree, modes: modes && { ...modes, others: modes.others.filter(([path]) => paths.has(path)) } };
}
