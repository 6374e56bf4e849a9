// A rescue that may write: in the user's tree behind a checkpoint, or in a copy of its own.
import { resolveLinks } from '../../agents/paths.ts';
import type { Session } from '../../agents/session/session.ts';
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import { failureOf } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import { emptyThread, type Thread } from '../../model/thread.ts';
import { ifPresent } from '../../snapshots/disk.ts';
import { openStore, type Store } from '../../snapshots/store.ts';
import type { Outcome } from '../job.ts';
import { canApply, changesIn, copyDir, dropCopy, prepareCopy, strandedIn } from './copy.ts';
import { changesInTree, sessionIdOf } from './in-tree.ts';
import { listed, outcomeOf } from './outcome.ts';
import { askEverything, rescuePolicy, withinCopy } from './policy.ts';
import { type RescueRun, saveData } from './rescue.ts';
import { solve } from './solve.ts';

export async function repair(run: RescueRun): Promise<Outcome> {
  const { context, host } = run;
  const { title, cwd, data } = context.job;
  const { agent, model, effort, skill } = data;
  // An agent that may not start, as in an untrusted workspace, is refused before anything is copied or run.
  const { dialect } = await host.sessions.host.launcher.prepare(agent, { cwd });
  const store = data.place === 'copy' ? await openStore(host.storage, cwd) : undefined;
  const dir = store ? await copyDir(context.dir, store) : cwd;

  let policy = askEverything;
  const session = host.sessions.open({
    purpose: 'job',
    id: sessionIdOf(context.job),
    agent,
    model,
    effort,
    title,
    skills: skill ? [skill] : undefined,
    cwd: dir,
    origin: store && cwd,
    folders: store ? undefined : run.request.folders,
    mode: dialect.askingMode,
    thread: await earlierThread(run, dir),
    permissions: (...request) => policy(...request),
  });
  try {
    context.watch(session, 'Rescue', 0);
    const base = store && (await prepareCopy(run, store, session));
    policy = await policyOf(run, session, (file) =>
      base ? canApply(store, dir, base, file) : host.checkpoints.canRestore(session, file),
    );
    const reply = await solve(run, session).catch((error: unknown) => ({ text: '', failure: failureOf(error) }));
    // Nothing may still be writing when the result is read.
    await session.close();
    const [summary, notes] = store ? await keepResult(run, store, session) : await noteChanges(run, session);
    return outcomeOf(run, reply, summary, notes);
  } finally {
    await session.close();
  }
}

async function policyOf(
  { context, request, host }: RescueRun,
  session: Session,
  canUndo: (file: string) => Promise<boolean>,
): Promise<PermissionPolicy> {
  const { cwd, origin } = session.setup;
  const given = request.permissions;
  if (typeof given === 'function') return origin ? withinCopy(cwd, await resolveLinks(origin), given) : given;
  if (context.job.data.strict) return askEverything;
  const roots = await Promise.all(session.roots.map((root) => resolveLinks(root)));
  return rescuePolicy(roots, canUndo, host.settings.approveCommands);
}

async function earlierThread({ context: { job }, request, host }: RescueRun, cwd: string): Promise<Thread | undefined> {
  const thread = job.transcripts.length > 0 ? await ifPresent(host.jobs.threadOf(job.id)) : null;
  if (!thread) return undefined;
  const { meta, entries } = thread;
  const { cost, tokens } = meta;
  if (meta.agent !== job.data.agent)
    return { entries, meta: { ...emptyThread(job.data.agent, cwd).meta, cost, tokens } };
  // A session goes back to the options that it remembers, which must not outrank what this run asks for.
  const given = ['mode', request.model && 'model', request.effort && 'thought_level'];
  const options = meta.options.filter(({ category }) => !given.includes(category));
  return { entries, meta: { ...meta, options, picked: {} } };
}

async function noteChanges(run: RescueRun, { thread }: Session): Promise<[string, string[]]> {
  const { changeSets, paths, summary } = changesInTree(thread);
  await saveData(run, { changeSets });
  return [summary, listed('Changed', paths)];
}

/** Removes the copy unless it holds something. */
async function keepResult(run: RescueRun, store: Store, session: Session): Promise<[string, string[]]> {
  const { data } = run.context.job;
  const dir = session.setup.cwd;
  const found = await changesIn(store, dir, data.copy!);
  const stranded = strandedIn(dir, session.thread, found);
  const paths = found.changes.map(({ path }) => path);
  if (paths.length + stranded.length === 0) {
    await saveData(run, { copy: { base: found.base, result: found.result, state: 'unchanged', stranded } }, false);
    // A window that is closing records nothing more, and its job still counts on the copy.
    if (!run.context.job.unapplied) await dropCopy(store, run.context.job, dir);
    return ['No file was changed.', []];
  }
  await saveData(run, { copy: { base: found.base, state: 'open', stranded } });
  const left = stranded.length > 0 ? ` ${count(stranded.length, 'ignored or very large file')} cannot be applied.` : '';
  const notes = [
    ...listed('Changed in the copy, for the user to apply', paths),
    ...listed(`Ignored or very large, so only in \`${dir}\``, stranded),
  ];
  return [`${count(paths.length, 'file')} changed in its copy.${left}`, notes];
}
