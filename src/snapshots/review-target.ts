// Turns what the user asked to have reviewed into two trees.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Inapplicable } from '../model/failure.ts';
import type { ReviewTarget } from '../model/review/options.ts';
import type { SkippedFile } from '../model/review/report.ts';
import { baseline } from './baseline.ts';
import { capture } from './capture.ts';
import { narrowedTo } from './git.ts';
import { requireFetched, treeOfCommit, treeOfIndex } from './history.ts';
import { type Repository, requireRepository } from './repository.ts';
import { commitOf, currentBranch, detectBase, mergeBase } from './review-refs.ts';
import type { Snapshot, Tree } from './snapshot.ts';
import type { Store } from './store.ts';
import { editTree, listFiles, MODE } from './trees.ts';

export interface Subject {
  before: Tree;
  after: Tree;
  title: string;
  /** The same for every review of this target, however its content changes. */
  series: string;
  /** What the reviewer is told about where the change comes from. */
  description: string;
  /** The message for when the trees are the same. */
  whenEmpty: string;
  checkedOut: boolean;
  /** The change is not committed, so it is the user's own and may bring its own guidelines. */
  uncommitted: boolean;
  /** Changes that are not in the trees. */
  skipped: SkippedFile[];
  /** Repositories inside the folder, whose files are in `after`. */
  nested: string[];
  notes: string[];
  /** The commit that the change builds on, which also has what lies above the folder. */
  base?: { repository: Repository; commit: string };
}

/** The content of a file that has unsaved edits. */
export interface Unsaved {
  path: string;
  bytes: Uint8Array;
}

const MAX_MESSAGES = 6000;
const COMMITTED = { uncommitted: false, nested: [], notes: [] };

export async function resolveTarget(store: Store, target: ReviewTarget, unsaved: Unsaved[] = []): Promise<Subject> {
  if (target.kind === 'snapshots') {
    const { before, after, title, applied } = target;
    const words = { description: title, whenEmpty: `${title} has no changes to review.` };
    return {
      ...COMMITTED,
      ...words,
      before,
      after,
      title,
      series: `snapshots ${before}`,
      checkedOut: applied,
      skipped: [],
    };
  }
  const repository = await requireRepository(store.folder);
  if (target.kind === 'working-tree') return workingTree(store, repository, unsaved);
  if (target.kind === 'staged') return staged(store, repository);
  if (!repository.head && !(target.kind === 'branch' ? target.branch : target.commit)) {
    throw new Inapplicable('The repository has no commits yet. Review the working tree instead.');
  }
  if (target.kind === 'branch') return branch(store, repository, target.branch ?? 'HEAD', target.base);
  return commit(store, repository, target.commit ?? 'HEAD');
}

async function workingTree(store: Store, repository: Repository, unsaved: Unsaved[]): Promise<Subject> {
  // The baseline needs the commit in the store, and that can be seen to while the disk is read.
  const [snapshot] = await Promise.all([
    capture(store),
    repository.head && treeOfCommit(store, repository.head, repository),
  ]);
  const [before, after, skipped] = await Promise.all([
    baseline(store, snapshot, snapshot.head, repository),
    withUnsaved(store, snapshot.tree, unsaved),
    missedOnDisk(repository, snapshot),
  ]);
  return {
    before,
    after,
    title: 'Working tree',
    series: 'working-tree',
    description: 'Work that is not committed yet: staged, unstaged and untracked.',
    whenEmpty: 'The working tree has no changes to review.',
    checkedOut: true,
    uncommitted: true,
    skipped,
    nested: snapshot.repositories,
    notes: mergeNotes(repository),
    base: baseOf(repository, repository.head),
  };
}

/** The review is of what the user sees, and saving it for them would be a write. */
async function withUnsaved(store: Store, tree: Tree, unsaved: Unsaved[]): Promise<Tree> {
  if (unsaved.length === 0) return tree;
  const edited = new Map(unsaved.map(({ path, bytes }) => [path, Buffer.from(bytes)]));
  const files = (await listFiles(store, tree, [...edited.keys()])).filter(
    ({ path, mode }) => edited.has(path) && mode !== MODE.link,
  );
  return editTree(
    store,
    tree,
    files.map(({ path, mode }) => ({ path, to: { mode, bytes: edited.get(path)! } })),
  );
}

async function staged(store: Store, repository: Repository): Promise<Subject> {
  const [before, after, skipped, conflicts] = await Promise.all([
    repository.head ? treeOfCommit(store, repository.head, repository) : store.emptyTree,
    treeOfIndex(store),
    outside(repository, ['diff-index', '--cached', repository.head ?? store.emptyTree]),
    repository.fields(['ls-files', '-z', '--unmerged']),
  ]);
  const unmerged = new Set(conflicts.map((row) => row.slice(row.indexOf('\t') + 1)));
  return {
    before,
    after,
    title: 'Staged changes',
    series: 'staged',
    description: 'The staged changes, exactly as they would be committed.',
    whenEmpty: 'Nothing is staged.',
    checkedOut: true,
    uncommitted: true,
    skipped: [...skipped, ...Array.from(unmerged, (file): SkippedFile => ({ file, reason: 'conflict' }))],
    nested: [],
    notes: mergeNotes(repository),
    base: baseOf(repository, repository.head),
  };
}

async function branch(store: Store, repository: Repository, name: string, givenBase?: string): Promise<Subject> {
  const tip = await known(repository, name);
  const label = name === 'HEAD' ? ((await currentBranch(repository)) ?? 'HEAD') : name;
  const base = givenBase ?? (await detectBase(repository, name));
  if (!base) throw new Error(`There is no telling which branch ${label} comes from. Choose a base.`);
  const fork = await mergeBase(repository, await known(repository, base), tip);
  if (!fork) throw new Error(`${label} and ${base} have no commit in common. A shallow clone may need more history.`);
  return {
    ...(await between(store, repository, fork, tip, `The branch ${label}, since it left ${base}.`)),
    title: `${label} against ${base}`,
    series: `branch ${label} ${base}`,
    whenEmpty: `${label} has no changes that are not in ${base}.`,
    checkedOut: tip === repository.head,
  };
}

async function commit(store: Store, repository: Repository, name: string): Promise<Subject> {
  const id = await known(repository, name);
  // From the object itself, because git shows the oldest commit of a shallow clone as having no parent.
  const [header = '', subject = ''] = (await repository.text(['cat-file', 'commit', id])).split('\n\n');
  const [parent, ...merged] = header.match(/(?<=^parent )\w+$/gm) ?? [];
  const short = id.slice(0, 7);
  if (parent && !(await commitOf(repository, parent))) {
    throw new Error(`This shallow clone does not have the parent of ${short}. Fetch more history.`);
  }
  return {
    ...(await between(store, repository, parent, id, `The commit ${short}.`)),
    title: `${short} ${subject.split('\n')[0]}`.trim(),
    series: `commit ${id}`,
    whenEmpty: `The commit ${short} changes nothing.`,
    checkedOut: !!repository.head && (await mergeBase(repository, id, repository.head)) === id,
    notes: merged.length > 0 ? ['This is a merge commit. It was compared with its first parent.'] : [],
  };
}

async function between(
  store: Store,
  repository: Repository,
  from: string | undefined,
  to: string,
  intro: string,
): Promise<Omit<Subject, 'title' | 'series' | 'whenEmpty' | 'checkedOut'>> {
  await requireFetched(store, repository, from ?? store.emptyTree, to);
  const before = from ? await treeOfCommit(store, from, repository) : store.emptyTree;
  const [after, skipped, log] = await Promise.all([
    treeOfCommit(store, to, repository),
    outside(repository, ['diff-tree', '-r', from ?? store.emptyTree, to]),
    repository.text(['log', '--encoding=UTF-8', '--max-count=30', '--format=%B', from ? `${from}..${to}` : to, '--']),
  ]);
  const messages = log.trim().slice(0, MAX_MESSAGES).replace(/^/gm, '> ');
  const description = `${intro} Its author describes it so:\n\n${messages}`;
  return { ...COMMITTED, before, after, skipped, description, base: baseOf(repository, from) };
}

function baseOf(repository: Repository, id?: string | null): Subject['base'] {
  return id ? { repository, commit: id } : undefined;
}

async function known(repository: Repository, name: string): Promise<string> {
  const id = await commitOf(repository, name);
  if (!id) throw new Error(`There is no branch or commit named "${name}".`);
  return id;
}

function mergeNotes({ index }: Repository): string[] {
  const merging = existsSync(join(dirname(index), 'MERGE_HEAD'));
  return merging ? ['A merge is in progress, so the change includes what is being merged in.'] : [];
}

function elsewhere({ prefix }: Repository): string[] {
  return ['--', ':(top)', `:(top,literal,exclude)${prefix}`];
}

/** When the folder is below the repository's root, the changed files that are not in it. */
async function outside(repository: Repository, diff: string[]): Promise<SkippedFile[]> {
  if (!repository.prefix) return [];
  const files = await repository.fields([...diff, '-z', '--name-only', ...elsewhere(repository)]);
  return files.map((file) => ({ file: `/${file}`, reason: 'outside' }));
}

/** The changes on disk that a snapshot of the folder does not hold. */
async function missedOnDisk(repository: Repository, { leftOut }: Snapshot): Promise<SkippedFile[]> {
  const changed = async (paths: string[]): Promise<string[]> => {
    const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=all'];
    return (await repository.fields(['status', ...options, ...paths])).map((row) => row.slice(3));
  };
  const missed = leftOut.filter(({ reason }) => reason !== 'ignored');
  const dirty = missed.length > 0 ? await changed(narrowedTo(missed.map(({ path }) => path))) : [];
  const others = repository.prefix ? await changed(elsewhere(repository)) : [];
  return [
    ...missed
      .filter(
        ({ path, reason }) =>
          reason === 'unreadable' || dirty.some((each) => (repository.prefix + path).startsWith(each)),
      )
      .map(({ path, reason }): SkippedFile => ({
        file: path,
        reason: reason === 'large' ? 'too-large' : 'unreadable',
      })),
    ...others.map((file): SkippedFile => ({ file: `/${file}`, reason: 'outside' })),
  ];
}
