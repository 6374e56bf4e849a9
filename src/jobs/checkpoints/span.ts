// The time between two checkpoints of a folder, with what is known of who wrote what in it.
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { changesBetween, compare, seenByBoth } from '../../snapshots/compare.ts';
import { versionWith } from '../../snapshots/merge.ts';
import { isGitDirectory, isUnder, type Snapshot, type Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { differences, editTree } from '../../snapshots/trees.ts';
import { type ChangeSet, type Doubt, tracked, type TrackedFile } from './change-set.ts';
import { UserEdits } from './user-edits.ts';

export class Span {
  readonly started = Date.now();
  /** The files that the agent's edit tools have named. */
  readonly named = new Set<string>();
  /** The command lines that it has run. */
  readonly commands = new Set<string>();
  /** The spans of other chats that ran beside this one. */
  readonly rivals = new Set<Span>();
  /** Another turn ran on these files meanwhile that is no rival: in another window, or on a folder above or below. */
  shared = false;

  /** Every file that changed, by whomever. Known once it has ended. */
  private changed?: Set<string>;

  constructor(
    readonly store: Store,
    readonly before: Snapshot,
    readonly prompt: number,
    readonly kind: 'turn' | 'background' | 'interrupted',
    readonly userEdits = new UserEdits(store),
  ) {
    userEdits.during = null;
  }

  /**
   * The agent's part of what changed, oldest first. That is one change set, unless it wrote over a save that built on
   * its own lines: then a second one leads back to that save.
   */
  async end(after: Snapshot): Promise<ChangeSet[]> {
    const { store } = this;
    await this.userEdits.noted;
    const all = await changesBetween(store, this.before, after);
    // A file that the user saved has changed, even if the agent has put it back as it was.
    const seen = seenByBoth(this.before, after);
    const isSeen = (path: string): boolean => seen(path, false, false) && !path.split('/').some(isGitDirectory);
    const saved = this.userEdits.paths.filter((path) => isSeen(path) && !isUnder(path, this.userEdits.moved));
    this.changed = new Set([...all.map(({ path }) => path), ...saved]);
    const own = new Set([...this.changed].filter((path) => !this.belongsToRival(path)));
    const { version, entangled, overwritten } = await this.userEdits.carryOnto(this.before, after, own);
    // What is not the agent's is made the same on both sides.
    const foreign = (await differences(store, version.tree, after.tree)).filter(({ path }) => !own.has(path));
    const tree = await editTree(store, version.tree, foreign);
    const midway = await versionWith(store, after, overwritten);
    const isAll = tree === this.before.tree && own.size === this.changed.size && overwritten.size === 0;
    const setOf = (from: Version, to: Version, files: TrackedFile[]): ChangeSet => ({
      id: randomUUID(),
      folder: store.folder,
      prompt: this.prompt,
      before: narrowed(from, own),
      after: narrowed(to, own),
      head: after.head,
      files,
      undos: [],
    });
    const first = (isAll ? all : await compare(store, tree, midway.tree)).map((each) =>
      tracked(each, entangled.has(each.path) ? 'edited' : this.doubtAbout(each.path, after)),
    );
    const second = (await compare(store, midway.tree, after.tree)).map((each) =>
      tracked(each, this.doubtAbout(each.path, after)),
    );
    this.rivals.clear();
    return [setOf({ ...version, tree }, midway, first), setOf(midway, after, second)].filter(
      ({ files }) => files.length > 0,
    );
  }

  private belongsToRival(path: string): boolean {
    const isRivals = [...this.rivals].some((rival) => rival.named.has(path) && rival.mayHaveChanged(path));
    return isRivals && !this.mentions(path);
  }

  /** Whether an edit tool named the file, or a command has its name in it and so may have written it. */
  private mentions(path: string): boolean {
    return this.named.has(path) || [...this.commands].some((command) => command.includes(posix.basename(path)));
  }

  /** While it is open, any file may have. */
  mayHaveChanged(path: string): boolean {
    return this.changed?.has(path) ?? true;
  }

  private doubtAbout(path: string, after: Snapshot): Doubt | undefined {
    if (this.kind === 'interrupted') return 'interrupted';
    if (this.before.head !== after.head) return 'headMoved';
    if (isUnder(path, this.userEdits.moved)) return 'edited';
    const named = this.named.has(path);
    const couldBe = (rival: Span): boolean => rival.mentions(path) || (!named && rival.kind === 'turn');
    const contested = [...this.rivals].some((rival) => rival.mayHaveChanged(path) && couldBe(rival));
    if (contested || this.shared) return 'otherTurn';
    return this.kind === 'background' && !named ? 'background' : undefined;
  }
}

function narrowed({ tree, modes }: Version, paths: Set<string>): Version {
  return { tree, modes: modes && { ...modes, others: modes.others.filter(([path]) => paths.has(path)) } };
}
