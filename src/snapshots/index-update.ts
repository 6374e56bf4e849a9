// Brings a store's index into line with a folder.
/// <reference lib="esnext.collection" />
import { posix } from 'node:path';
import { inBatches } from './disk.ts';
import { obstacleAbove, readState } from './files.ts';
import { type Git, terminated } from './git.ts';
import { IgnoreRules } from './ignore.ts';
import { versionWith } from './merge.ts';
import { updateModes } from './modes.ts';
import { preload } from './preload.ts';
import { isGitDirectory, isUnder, type Snapshot, type Tree } from './snapshot.ts';
import type { Store } from './store.ts';
import { Survey } from './survey.ts';

/** What one capture of a folder leaves for the next. */
export interface IndexState {
  /** The snapshot that the index holds. */
  snapshot: Snapshot;
  rulesStamp: string;
  trackedStamp: string;
  /** Files that match an ignore rule, but that the user's repository tracks. */
  forced: string[];
}

/** Writing a large index costs half as much as the look for changes, so a few changes are laid over its tree instead. */
const FEW_FILES = 100;
const FEW_BYTES = 1024 * 1024;

/** `state` is set where the index or what is known about it has changed. */
export async function updateIndex(
  store: Store,
  dir: string,
  git: Git,
  last: IndexState | null,
): Promise<{ snapshot: Snapshot; state?: IndexState }> {
  const [differing, others, rules] = await Promise.all([
    git.fields(['diff-files', '-z', '--name-status']),
    git.fields(['ls-files', '-z', '--others', '--directory']),
    IgnoreRules.of(store, dir, last?.snapshot.repositories ?? []),
  ]);
  const touched = differing.filter((_, at) => at % 2 === 1);
  const deleted = touched.filter((_, at) => differing[at * 2] === 'D');
  // A file also counts as deleted when a link has taken the place of its folder.
  const cutOff = new Set(await inBatches(deleted, async (path) => (await obstacleAbove(dir, path)) && path));
  const survey = new Survey(store, dir, rules);
  const turnedFolders = await survey.take(touched.filter((path) => !cutOff.has(path)));
  const unknown = others.map((path) => path.replace(/\/$/, '')).filter((path) => !isGitDirectory(posix.basename(path)));
  await survey.walk([...new Set([...unknown, ...turnedFolders])]);

  const gone = touched.filter((path) => !survey.files.has(path));
  const ruling = await applyRules(git, rules, survey, gone, last);
  const removed = [...gone, ...ruling.dropped];
  const added = [...survey.files.keys()];
  const few = removed.length + added.length <= FEW_FILES && survey.bytes <= FEW_BYTES;
  const base = few && !ruling.revised ? last?.snapshot.tree : undefined;
  await preload(store, dir, survey.sizes, rules.repositories);
  const snapshot: Snapshot = {
    tree: base ? await overlay(store, dir, base, removed, added) : await writeTree(git, removed, added),
    head: rules.head,
    leftOut: survey.leftOut,
    repositories: rules.nested,
    modes: updateModes(last?.snapshot.modes, removed, survey.files),
  };
  return base ? { snapshot } : { snapshot, state: { snapshot, ...ruling.known } };
}

/** Admits ignored files that the user tracks, and drops indexed files that have come to be ignored. */
async function applyRules(
  git: Git,
  rules: IgnoreRules,
  survey: Survey,
  gone: string[],
  last: IndexState | null,
): Promise<{ known: Omit<IndexState, 'snapshot'>; revised: boolean; dropped: string[] }> {
  const ignored = new Set(survey.ignored);
  const [rulesStamp, trackedStamp] = await Promise.all([
    rules.rulesStamp([...ignored].filter(isIgnoreFile)),
    rules.trackedStamp(),
  ]);
  const rulesChanged = rulesStamp !== last?.rulesStamp || [...gone, ...survey.files.keys()].some(isIgnoreFile);
  const indexed = rulesChanged ? await git.fields(['ls-files', '-z']) : last.forced;
  const present = new Set(indexed).difference(new Set(gone));
  const matching = rulesChanged ? await rules.matching([...present]) : present;

  let forced = last?.forced ?? [];
  const newlyIgnored = !ignored.isSubsetOf(new Set(last?.snapshot.leftOut.map(({ path }) => path)));
  const revised = rulesChanged || newlyIgnored || trackedStamp !== last.trackedStamp;
  if (revised) {
    const tracked = ignored.size + matching.size > 0 ? await rules.tracked() : [];
    forced = tracked.filter((path) => matching.has(path) || isUnder(path, ignored));
  }
  await survey.admit(forced);
  const dropped = [...matching.difference(new Set(forced))];
  for (const path of dropped) survey.drop(path);
  return { known: { rulesStamp, trackedStamp, forced }, revised, dropped };
}

function isIgnoreFile(path: string): boolean {
  return posix.basename(path) === '.gitignore';
}

async function overlay(store: Store, dir: string, base: Tree, removed: string[], added: string[]): Promise<Tree> {
  const states = await inBatches(added, async (path) => [path, await readState(dir, path)] as const);
  return (
    await versionWith(store, { tree: base }, new Map([...removed.map((path) => [path, null] as const), ...states]))
  ).tree;
}

async function writeTree(git: Git, removed: string[], added: string[]): Promise<Tree> {
  const stdin = ['-z', '--stdin'];
  // In these orders git has the fewest entries to shift.
  const [out, input] = [terminated(removed.toSorted().reverse()), terminated(added.toSorted())];
  if (out) await git.run(['update-index', '--force-remove', ...stdin], { input: out });
  if (input) await git.run(['update-index', '--add', '--remove', '--replace', ...stdin], { input });
  return git.text(['write-tree']);
}
