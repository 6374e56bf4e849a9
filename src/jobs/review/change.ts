// Sorts the changed files into those to review, with their diffs, and those to leave out, with the reason.
import { setImmediate as breathe } from 'node:timers/promises';
import { isAgentConfig } from '../../agents/dialects/index.ts';
import { count } from '../../model/format.ts';
import { type FileDiff, numberedDiff } from '../../model/review/file-diff.ts';
import {
  hasGeneratedMark,
  hasGeneratedName,
  hasSecretName,
  withoutCredentials,
} from '../../model/review/file-kinds.ts';
import { sizeOf } from '../../model/review/passes.ts';
import type { SkippedFile } from '../../model/review/report.ts';
import { filterTree } from '../../snapshots/filter.ts';
import type { Subject } from '../../snapshots/review-target.ts';
import { lineage } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { type Difference, MODE, parseRaw } from '../../snapshots/trees.ts';
import { type Decode, readEntries, type Reading } from './texts.ts';

export interface Change {
  diffs: FileDiff[];
  skipped: SkippedFile[];
  /** From old path to new. */
  renames: [string, string][];
}

type Reason = SkippedFile['reason'];

const MAX_FILES = 10_000;
/** A file's diff of more characters than this is data rather than code. */
const MAX_DIFF = 4_000_000;
const MAX_LINE = 20_000;

const keepAll = (): boolean => false;

export async function readChange(store: Store, subject: Subject, decode: Decode): Promise<Change> {
  const command = ['diff-tree', '-r', '-z', '--raw', '--find-renames', subject.before, subject.after];
  const [fields, foreign] = await Promise.all([store.git.fields(command), foreignRepositories(store, subject)]);
  const skipped = new Map(subject.skipped.map(({ file, reason }) => [file, reason]));
  const { found } = parseRaw(fields);
  const hasLinks = found.some(({ to }) => to?.mode === MODE.link);
  const escaping = new Set(hasLinks ? (await filterTree(store, subject.after, keepAll)).removed : []);
  const candidates = found.filter((difference) => {
    const repository = lineage(difference.path).find((folder) => foreign.has(folder));
    const reason = repository ? 'repository' : escaping.has(difference.path) ? 'link' : reasonByName(difference);
    if (reason) skipped.set(repository ?? difference.path, reason);
    return !reason;
  });
  if (candidates.length > MAX_FILES) {
    throw new Error(
      `${count(candidates.length, 'file')} changed, and a review takes at most ${count(MAX_FILES, 'file')}. Is a folder missing from .gitignore?`,
    );
  }

  const sides = candidates.flatMap(({ path, from, to }) =>
    [from, to].flatMap((entry) => (entry ? [{ ...entry, path }] : [])),
  );
  const readings = (await readEntries(store, sides, decode)).values();
  const diffs: FileDiff[] = [];
  for (const difference of candidates) {
    const [before, after] = [difference.from, difference.to].map((entry) =>
      entry ? readings.next().value! : { text: '' },
    );
    const result = diffOf(difference, before!, after!);
    if (typeof result === 'string') skipped.set(difference.path, result);
    else diffs.push(result);
    await breathe();
  }
  return {
    diffs,
    skipped: Array.from(skipped, ([file, reason]) => ({ file, reason })),
    renames: found.flatMap(({ path, oldPath }): Change['renames'] => (oldPath ? [[oldPath, path]] : [])),
  };
}

/** The repositories in the folder that are not its submodules: their files are nobody's change. */
async function foreignRepositories(store: Store, { nested, before }: Subject): Promise<Set<string>> {
  if (nested.length === 0) return new Set();
  const known = await store.git.fields(['ls-tree', '-z', '-t', '--name-only', before, '--', ...nested]);
  return new Set(nested.filter((folder) => !known.includes(folder)));
}

function reasonByName({ path, oldPath = path, from, to }: Difference): Reason | undefined {
  if (hasSecretName(path) || hasSecretName(oldPath)) return 'secret';
  if (from?.mode === MODE.submodule || to?.mode === MODE.submodule) return 'repository';
  return hasGeneratedName(path) ? 'generated' : undefined;
}

function diffOf(difference: Difference, before: Reading, after: Reading): FileDiff | Reason {
  const { path, oldPath = path, from, to } = difference;
  if (before.text === undefined && before.reason === 'secret') return 'secret';
  if (after.text === undefined) return after.reason;
  if (before.text === undefined) return before.reason;

  // Putting the mark on a hand-written file must not take it out of review.
  if ((!from || hasGeneratedMark(before.text)) && (!to || hasGeneratedMark(after.text))) return 'generated';
  const lines = numberedDiff(before.text, after.text);
  const diff = { file: path, change: describe(difference, lines.length > 0), lines };
  if (sizeOf(diff) > MAX_DIFF || lines.some((line) => line.length > MAX_LINE)) return 'too-large';
  const isConfig = lines.length > 0 && [path, oldPath].some(isAgentConfig);
  return isConfig ? { ...diff, lines: withoutCredentials(lines.join('\n')).split('\n') } : diff;
}

function describe({ oldPath, from, to }: Difference, linesDiffer: boolean): string {
  const parts = [!from ? 'added' : !to ? 'deleted' : oldPath ? `renamed from ${oldPath}` : 'modified'];
  if (to?.mode === MODE.link) parts.push('a symbolic link');
  else if (from && to && from.mode !== to.mode) parts.push(`mode ${from.mode} to ${to.mode}`);
  if (from && to && from.id !== to.id && !linesDiffer) parts.push('only in its line ends or encoding');
  return parts.join(', ');
}
