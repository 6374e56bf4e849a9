// The conversation of a rescue that may write: the problem, then whatever the check has to say.
import type { Session } from '../../agents/session/session.ts';
import type { Failure } from '../../model/failure.ts';
import type { Prompt } from '../../model/thread.ts';
import { ask, type Reply } from '../ask.ts';
import { subagentsEnded } from '../subagents.ts';
import { checkFailedPrompt, firstPrompt, messagePrompts, paragraphs, resumePrompt } from './prompts.ts';
import goOn from './prompts/go-on.md';
import { type RescueRun, saveData } from './rescue.ts';
import { runCommand } from './run-command.ts';

export async function solve(run: RescueRun, session: Session): Promise<Reply> {
  const { context, request } = run;
  const { check, tries, attachments } = context.job.data;
  const messages = (): string[] => messagePrompts(context.takeMessages());
  let prompt: Prompt | string = attachments
    ? firstPrompt(context.job, session.setup.cwd, attachments)
    : resumePrompt(context.job, session.setup.cwd, request.problem, request.attachments ?? []);
  for (let attempt = 1; ;) {
    context.progress(attempt > 1 ? `Try ${attempt} of ${tries}` : `${session.agentName} is working`);
    const reply = await takeTurn(run, session, prompt);
    if (reply.failure) return reply;
    const next = messages();
    const result = check && next.length === 0 ? await runCommand(run, session, 'Check', check) : undefined;
    if (result && !result.passed) {
      if (attempt === tries) return { ...reply, failure: checkFailure(result.ending, result.output, tries) };
      next.push(checkFailedPrompt(result, ++attempt, tries));
    }
    prompt = paragraphs([...next, ...messages()]);
    if (!prompt) return reply;
  }
}

async function takeTurn(run: RescueRun, session: Session, prompt: Prompt | string): Promise<Reply> {
  const { signal } = run.context;
  // The first sign of work shows that the agent has the problem, so that resuming need not send it again.
  const heard = (): void => {
    const last = session.thread.entries.at(-1)?.kind;
    if (!session.thread.meta.sessionId || (last !== 'message' && last !== 'tool')) return;
    session.off('event', heard);
    saveData(run, { attachments: undefined }).catch(() => {});
  };
  if (run.context.job.data.attachments) session.on('event', heard);

  let reply = await ask(session, prompt, goOn, signal);
  if (reply.failure?.cause === 'session-lost') {
    await session.startOver(session.thread.entries.findLastIndex(({ kind }) => kind === 'user'));
    reply = await ask(session, prompt, goOn, signal);
  }
  return { ...reply, failure: reply.failure ?? (await subagentsEnded(session, signal)) };
}

function checkFailure(ending: string, output: string, tries: number): Failure {
  const title = `The check still fails after ${tries === 1 ? 'one try' : `${tries} tries`} (${ending}).`;
  return { cause: 'other', title, detail: output, remedies: ['retry'] };
}
