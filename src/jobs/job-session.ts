import { once } from 'node:events';
import type { Session } from '../agents/session/session.ts';
import type { JobList } from './job-list.ts';

/** The session that a running job works in, as soon as it has one. Undefined if the job ends first. */
export async function sessionOfJob(jobs: JobList, id: string): Promise<Session | undefined> {
  while (jobs.runsHere(id)) {
    const session = jobs.sessionOf(id, (await jobs.get(id))!.transcripts.length - 1);
    if (session) return session;
    if (jobs.runsHere(id)) await once(jobs, 'changed');
  }
  return undefined;
}
