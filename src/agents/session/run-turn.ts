import { FailureError, failureOf, isDeath, messageOf, type Failure } from '../../model/failure.ts';
import type { Entry, Prompt, StopReason, Tokens } from '../../model/thread.ts';
import { addTokens } from '../../model/totals.ts';
import { handover, isHandover } from '../../model/transcript.ts';
import type { Gate } from './gate.ts';
import type { Session } from './session.ts';
import type { SessionHook, TurnResult } from './setup.ts';
import type { Turn } from './turn.ts';

/** Takes a prompt that is already in the thread to the agent, and records how the turn ended. Never rejects. */
export async function runTurn(
  session: Session,
  turn: Turn,
  prompt: Prompt,
  gate: Gate,
  hooks: SessionHook[],
): Promise<TurnResult> {
  const { reducer, thread } = session;
  const { signal } = turn.stopped;
  let stop: StopReason = 'cancelled';
  let tokens: Tokens | undefined;
  let failure: Failure | undefined;
  let endedByRejection = false;
  const begun: SessionHook[] = [];

  try {
    const conversation = await session.start();
    const context = earlierConversation(session, turn.at, prompt);
    for (const hook of hooks) {
      signal.throwIfAborted();
      await hook.beforeTurn?.(session, { at: turn.at, signal, context });
      begun.push(hook);
    }
    signal.throwIfAborted();
    // Agents store a session with its first prompt, so only now is there one to resume.
    if (!thread.meta.sessionId) reducer.setMeta({ sessionId: conversation.id });
    turn.sent = true;
    turn.heard();
    ({ stop, tokens } = await conversation.prompt({ ...prompt, attachments: [...prompt.attachments, ...context] }));
    if (turn.errorText !== undefined)
      throw new FailureError(conversation.connection.explain({ message: turn.errorText.trim() }));
    endedByRejection = stop === 'cancelled' && gate.rejected && !signal.aborted;
  } catch (error) {
    failure = signal.aborted ? undefined : withRescue(failureOf(error), turn.sent);
    stop = failure ? 'failed' : 'cancelled';
  }
  turn.sent = false;

  const commandsGoOn = session.launch?.dialect.commandsOutliveTurn;
  if (stop !== 'end_turn') gate.close();
  if (!signal.aborted && (stop === 'end_turn' || commandsGoOn)) reducer.cancelUnfinished(isBackgroundWork);
  else turn.cancelCalls();
  // Before the hooks, so that a checkpoint sees the last that the command wrote.
  if (commandsGoOn && turn.cutCallShort) await session.suspend();
  if (failure) reducer.add({ kind: 'failure', failure });
  if (failure && needsNewProcess(failure)) void session.suspend(failure, true);

  const result: TurnResult = { at: turn.at, stop, text: turn.text, failure, tokens, cost: turn.cost, endedByRejection };
  for (const hook of begun) {
    await hook.afterTurn?.(session, result).catch((error: unknown) => session.notice('error', messageOf(error)));
  }
  if (tokens) reducer.setMeta({ tokens: addTokens(thread.meta.tokens, tokens) });
  reducer.add({ kind: 'turn', stop, ms: Date.now() - turn.began, tokens, cost: result.cost });
  return result;
}

/** A new session under an old transcript knows nothing of it unless told. */
function earlierConversation(session: Session, at: number, prompt: Prompt): Prompt['attachments'] {
  const { meta, entries } = session.thread;
  if (meta.sessionId) return [];
  const earlier = entries.slice(0, at);
  const has = (kind: Entry['kind']): boolean => earlier.some((entry) => entry.kind === kind);
  if (!has('user') || !(has('message') || has('tool'))) {
    // Another chat's transcript came with a message that was stopped before it could be sent.
    const unsent = earlier.flatMap((entry) => (entry.kind === 'user' ? entry.attachments : [])).find(isHandover);
    return unsent && !prompt.attachments.some(isHandover) ? [unsent] : [];
  }
  session.notice('info', 'This is a new session', `${session.agentName} was given the transcript so far.`);
  return [handover({ meta, entries: earlier }, session.agentName)];
}

/** A process reads its credentials once, and a session that it has lost may still be resumed from the disk. */
function needsNewProcess(failure: Failure): boolean {
  return failure.cause === 'sign-in' || failure.cause === 'cloud-credentials' || isDeath(failure);
}

function withRescue(failure: Failure, sent: boolean): Failure {
  const offer = sent && !failure.remedies.includes('rescue');
  return offer ? { ...failure, remedies: [...failure.remedies, 'rescue'] } : failure;
}

function isBackgroundWork(entry: Entry): boolean {
  if (entry.kind === 'subagent' || entry.parent !== undefined) return true;
  return (
    entry.kind === 'tool' && (entry.status === 'waiting' || (entry.tool === 'execute' && entry.status === 'running'))
  );
}
