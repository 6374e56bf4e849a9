// A background rescue's own copy of the folder: making it, reading what changed in it, and taking it away.
import { existsSync } from 'node:fs';
import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Session } from '../../agents/session/session.ts';
import { FailureError } from '../../model/failure.ts';
import type { Thread } from '../../model/thread.ts';
import { capture } from '../../snapshots/capture.ts';
import { type Change, changesBetween } from '../../snapshots/compare.ts';
import { createCopy, removeCopy } from '../../snapshots/copies.ts';
import { IgnoreRules, whyNotRestorable } from '../../snapshots/ignore.ts';
import { hold, release } from '../../snapshots/prune.ts';
import { isUnder, leftOutReason, lineage, relativeTo, type Snapshot } from '../../snapshots/snapshot.ts';
import { markUsed, type Store } from '../../snapshots/store.ts';
import { editTree } from '../../snapshots/trees.ts';
import { editedBy } from '../checkpoints/thread-changes.ts';
import { copyPaths, ignoredPaths } from './ignored-files.ts';
import { type Copy, type RescueJob, type RescueRun, saveData } from './rescue.ts';
import { runCommand } from './run-command.ts';

export interface CopyChanges {
  base: Snapshot;
  result: Snapshot;
  changes: Change[];
}

/** It has the folder's own name, which some tools go by. */
export async function copyDir(jobDir: string, store: Store): Promise<string> {
  return join(await realpath(jobDir), 'copy', basename(store.folder));
}

/** Makes the copy that `session` is to work in, unless an earlier run left one. */
export async function prepareCopy(run: RescueRun, store: Store, session: Session): Promise<Snapshot> {
  const { context, host } = run;
  const dir = session.setup.cwd;
  const earlier = context.job.data.copy;
  if (earlier?.state === 'open' && existsSync(dir)) return earlier.base;

  await removeCopy(store, dir);
  try {
    context.progress('Copying the folder');
    const source = await capture(store);
    await createCopy(store, source.tree, dir);
    await ignoreInCopy(dir, source);
    const paths = ignoredPaths(source, host.settings.copyIgnored);
    if (paths.length > 0) context.progress('Copying ignored files');
    await copyPaths(store.folder, dir, paths, context.signal);
    await setUp(run, session);
    context.signal.throwIfAborted();
    // Taken after the set-up, whose files are then no part of the result.
    const base = await capture(store, dir);
    await hold(store, context.job.id, [base.tree]);
    await saveData(run, { copy: { base, state: 'open', stranded: [] } }, true);
    return base;
  } catch (error) {
    await removeCopy(store, dir);
    throw error;
  }
}

/** The rules that ignore these may lie where the copy does not reach: in `.git`, or in a folder above. */
async function ignoreInCopy(dir: string, { leftOut }: Snapshot): Promise<void> {
  const ignored = leftOut.filter(({ path, reason }) => reason === 'ignored' && !path.includes('\n'));
  const rules = ignored.map(({ path }) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`);
  await mkdir(join(dir, '.git', 'info'), { recursive: true });
  await writeFile(join(dir, '.git', 'info', 'exclude'), rules.join(''));
}

async function setUp(run: RescueRun, session: Session): Promise<void> {
  const { setupCommand } = run.host.settings;
  if (!setupCommand.trim()) return;
  const { passed, ending, output } = await runCommand(run, session, 'Set-up', setupCommand);
  if (passed) return;
  throw new FailureError({
    cause: 'config',
    title: `The set-up command failed (${ending}).`,
    advice: 'The agent was not started. Correct "parley.rescue.setup", then resume the rescue.',
    detail: output,
    remedies: ['retry'],
  });
}

/** Whether a write to a file in the copy would be part of the result. */
export async function canApply(store: Store, dir: string, base: Snapshot, file: string): Promise<boolean> {
  const path = relativeTo(dir, file);
  // `base` still knows what was ignored if the agent has since edited the ignore rules.
  if (path === null || leftOutReason(base, path) || (await whyNotRestorable({ ...store, folder: dir }, file)))
    return false;
  // For a new file, the copy lacks the rules that lie in `.git` or in a folder above.
  return (await whyNotRestorable(store, path)) !== 'ignored';
}

/** What differs in the copy now, or did when it was removed. */
export async function changesIn(store: Store, dir: string, { base, result: last, state }: Copy): Promise<CopyChanges> {
  if (state === 'open' && !existsSync(dir)) throw new Error(`The rescue's copy is no longer at ${dir}.`);
  const result = last ?? (await withoutIgnored(store, base, await capture(store, dir)));
  return { base, result, changes: await changesBetween(store, base, result) };
}

/** Leaves out the new files that the user's folder would ignore, such as the output of a build. */
async function withoutIgnored(store: Store, base: Snapshot, result: Snapshot): Promise<Snapshot> {
  const added = (await changesBetween(store, base, result)).flatMap(({ path, change }) =>
    change === 'added' ? [path] : [],
  );
  const rules = await IgnoreRules.of(store, store.folder, []);
  const matching = await rules.matching([...new Set(added.flatMap(lineage))]).catch(() => new Set<string>());
  const ignored = added.filter((path) => isUnder(path, matching));
  if (ignored.length === 0) return result;
  const tree = await editTree(
    store,
    result.tree,
    ignored.map((path) => ({ path, to: null })),
  );
  return {
    ...result,
    tree,
    leftOut: [...result.leftOut, ...ignored.map((path) => ({ path, reason: 'ignored' as const }))],
  };
}

/** The files that the agent wrote and that the result cannot hold. */
export function strandedIn(dir: string, { entries }: Thread, { base, result }: CopyChanges): string[] {
  const named = entries.flatMap(editedBy).flatMap((file) => relativeTo(dir, resolve(dir, file)) ?? []);
  const leftOut = named.filter((path) => leftOutReason(result, path) ?? leftOutReason(base, path));
  const large = result.leftOut.filter(({ path, reason }) => reason === 'large' && !leftOutReason(base, path));
  return [...new Set([...leftOut, ...large.map(({ path }) => path)])].filter((path) => existsSync(join(dir, path)));
}

/** From here on its trees last as long as any checkpoint's. */
export async function dropCopy(store: Store, { id, data }: RescueJob, dir: string): Promise<void> {
  await removeCopy(store, dir);
  if (data.copy) await markUsed(store, data.copy.base.tree);
  await release(store, id);
}
