import type { Session } from '../agents/session/session.ts';
import type { JobEntry } from '../model/thread.ts';
import type { Job } from './job.ts';

/** Keeps the chat's link to a job up to date. Only a job that is `starting` adds one. */
export function linkInChat(chat: Session, { id, title, state, cost }: Job, starting: boolean): void {
  const entry: JobEntry = { kind: 'job', jobId: id, title, status: state, cost };
  // Not a remembered index: running an earlier message again cuts the thread.
  const at = chat.thread.entries.findLastIndex((each) => each.kind === 'job' && each.jobId === id);
  const shown = chat.thread.entries[at] as JobEntry | undefined;
  if (!shown) {
    if (starting) chat.reducer.add(entry);
  } else if (shown.status !== entry.status || shown.title !== title || shown.cost?.amount !== cost?.amount) {
    chat.reducer.set(at, entry);
  }
}
