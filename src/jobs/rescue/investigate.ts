// A rescue that only looks, under the same lock as a reviewer.
import type { Attachment, Prompt } from '../../model/thread.ts';
import { handover } from '../../model/transcript.ts';
import { ifPresent } from '../../snapshots/disk.ts';
import type { Outcome } from '../job.ts';
import { freezeFolder } from '../review/frozen-copy.ts';
import { openLocked } from '../review/locked.ts';
import { outcomeOf } from './outcome.ts';
import { firstPrompt, messagePrompts, paragraphs } from './prompts.ts';
import type { RescueRun } from './rescue.ts';

export async function investigate(run: RescueRun): Promise<Outcome> {
  const { context, host } = run;
  const { title, cwd, data } = context.job;
  const attachments = [...(data.attachments ?? []), ...(await earlierRun(run))];
  context.progress('Copying the folder');
  const copy = await freezeFolder(host.storage, cwd);
  const { agent, model, effort, skill } = data;
  const locked = openLocked(host.sessions, copy, { agent, model, effort, skill, title, signal: context.signal });
  try {
    context.watch(locked.session);
    context.progress('Investigating');
    let prompt: Prompt | string = firstPrompt(context.job, copy.dir, attachments);
    const texts: string[] = [];
    for (;;) {
      const { text, failure } = await locked.ask(prompt);
      texts.push(text.replaceAll(copy.dir, () => copy.origin));
      prompt = paragraphs(messagePrompts(context.takeMessages()));
      if (prompt && !failure) continue;
      const gaps = locked.gaps.map((gap) => `> ${gap}`);
      return outcomeOf(run, { text: texts.join('\n\n'), failure }, failure ? '' : 'The report is ready.', gaps);
    }
  } finally {
    await locked.close();
    await copy.release();
  }
}

/** Each run has a new copy and so a new session, which is told what the last one found. */
async function earlierRun({ context: { job }, host }: RescueRun): Promise<Attachment[]> {
  const last = job.transcripts.at(-1);
  if (!last) return [];
  const thread = await ifPresent(host.jobs.threadOf(job.id, job.transcripts.length - 1));
  return thread ? [handover(thread, last.agentName)] : [];
}
