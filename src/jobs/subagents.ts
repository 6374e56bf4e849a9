import { once } from 'node:events';
import type { Session } from '../agents/session/session.ts';
import type { Failure } from '../model/failure.ts';
import { isUnfinished } from '../model/tool-state.ts';

/**
 * They can outlive the turn and go on editing. A command left running, such as a server, is not waited for.
 * Gives a failure if the agent dies meanwhile.
 */
export async function subagentsEnded(session: Session, signal: AbortSignal): Promise<Failure | undefined> {
  const { entries } = session.thread;
  for (let at = 0; at < entries.length; at++) {
    while (entries[at]?.kind === 'subagent' && isUnfinished(entries[at])) await once(session, 'patch', { signal });
  }
  // The agent may also have died before this was called, while the turn's checkpoint was taken.
  const turn = entries.slice(entries.findLastIndex((entry) => entry.kind === 'user' && !entry.steered));
  const cutOff = turn.some((entry) => entry.kind === 'subagent' && entry.status === 'cancelled');
  if (session.conversation || !cutOff) return undefined;
  const title = `${session.agentName} ended before its subagents had finished.`;
  return { cause: 'crash', title, remedies: ['retry', 'showLog'] };
}
