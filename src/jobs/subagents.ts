import { once } from 'node:events';
import type { Session } from '../agents/session/session.ts';
import { isUnfinished } from '../model/tool-state.ts';

/** They can outlive the turn and go on editing. A command left running, such as a server, is not waited for. */
export async function subagentsEnded(session: Session, signal: AbortSignal): Promise<void> {
  const { entries } = session.thread;
  for (let at = 0; at < entries.length; at++) {
    while (entries[at]?.kind === 'subagent' && isUnfinished(entries[at])) await once(session, 'patch', { signal });
  }
}
