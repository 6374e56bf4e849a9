// What a rescue has changed in the user's own tree, as its checkpoints tell it.
import { messageOf } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import type { Thread } from '../../model/thread.ts';
import { ifPresent } from '../../snapshots/disk.ts';
import type { Job } from '../job.ts';
import { recordTranscript } from '../transcript-file.ts';
import type { RescueHost, RescueJob } from './rescue.ts';

/** The same on every run, because checkpoints find an unfinished turn by it. */
export function sessionIdOf({ id }: Job): string {
  return `rescue-${id}`;
}

export function changesInTree({ entries }: Thread): { changeSets: string[]; paths: string[]; summary: string } {
  const lists = entries.filter((entry) => entry.kind === 'changes');
  const paths = [
    ...new Set(lists.flatMap(({ files, folder }) => files.map(({ path }) => (folder ? `${folder}/${path}` : path)))),
  ];
  const summary = paths.length > 0 ? `${count(paths.length, 'file')} changed.` : 'No file was changed.';
  return { changeSets: lists.map(({ changeSetId }) => changeSetId), paths, summary };
}

/** Takes the checkpoint that an interrupted rescue never got to, so that its changes can be seen and undone. */
export async function recoverChanges(
  { jobs, sessions, checkpoints }: Omit<RescueHost, 'env' | 'settings'>,
  job: RescueJob,
): Promise<Partial<RescueJob>> {
  const { id, cwd, data } = job;
  // The window may have gone before the transcript was first written.
  const thread = await ifPresent(jobs.threadOf(id));
  if (!thread) return {};
  const session = sessions.open({ purpose: 'job', id: sessionIdOf(job), agent: data.agent, cwd, thread });
  const warn = (error: unknown): void => sessions.host.log.warn(messageOf(error));
  const recording = recordTranscript(session, jobs.files.transcript(id, 0), warn);
  try {
    await checkpoints.prepare(session);
    await checkpoints.afterTurn(session);
  } finally {
    await recording.stop();
    await session.close();
  }
  const { changeSets, summary } = changesInTree(thread);
  return { summary, data: { ...data, changeSets } };
}
