// A session that can only read a frozen copy. Reviews, investigations and a teammate's advice all run in one.
import { isInside } from '../../agents/paths.ts';
import type { Session } from '../../agents/session/session.ts';
import type { PermissionPolicy, TurnResult } from '../../agents/session/setup.ts';
import type { Sessions } from '../../agents/sessions.ts';
import type { Failure } from '../../model/failure.ts';
import { automatic } from '../../model/requests.ts';
import type { Reviewer } from '../../model/review/options.ts';
import type { Prompt, StopReason, Thread } from '../../model/thread.ts';
import type { FrozenCopy } from './frozen-copy.ts';
import goOn from './prompts/go-on.md';

export interface LockedSetup extends Reviewer {
  title?: string;
  skill?: string;
  /** An earlier transcript to go on from. */
  thread?: Thread;
  signal?: AbortSignal;
  /** Called before the agent starts. */
  onSession?(session: Session): void;
}

export interface Reply {
  text: string;
  /** Set unless the agent finished its answer. */
  failure?: Failure;
}

export interface LockedSession {
  session: Session;
  /** What the lock cannot enforce. Known once the agent has started. */
  gaps: string[];
  ask(prompt: Prompt | string): Promise<Reply>;
  close(): Promise<void>;
}

/** How often an agent that ends its turn on a refusal is told to go on. */
const MAX_REFUSALS = 8;
const LOCK = 'read-only session';

const UNFINISHED: Partial<Record<StopReason, string>> = {
  max_tokens: 'reached its output limit, so its answer is cut off',
  max_turn_requests: 'reached its limit of steps before it finished',
  refusal: 'refused to answer',
  cancelled: 'stopped before it finished',
};

export const CANCELLED: Failure = { cause: 'refused', title: 'It was cancelled.', remedies: ['retry'] };

function readsOnly(folder: string): PermissionPolicy {
  return (request) => {
    const { tool, paths, command } = request;
    const reads = (tool === 'read' || tool === 'search') && command === undefined;
    const inside = paths.length > 0 && paths.every((path) => isInside(folder, path));
    return automatic(request, reads && inside ? 'allow' : 'reject', LOCK) ?? null;
  };
}

export function openLocked(sessions: Sessions, copy: FrozenCopy, setup: LockedSetup): LockedSession {
  const { agent, model, effort, title, skill, thread, signal } = setup;
  const session = sessions.open({
    purpose: 'job',
    agent,
    model,
    effort,
    title,
    thread,
    skills: skill ? [skill] : undefined,
    cwd: copy.dir,
    origin: copy.origin,
    lock: { hidden: copy.hidden },
    permissions: readsOnly(copy.dir),
  });
  const gaps: string[] = [];
  // The launch is gone again if the agent dies, so it is read whenever it may be there.
  session.on('state', () => gaps.push(...(session.launch?.lock?.gaps ?? []).filter((gap) => !gaps.includes(gap))));
  const stop = (): void => void session.stop();
  signal?.addEventListener('abort', stop);
  setup.onSession?.(session);

  const ask = async (prompt: Prompt | string): Promise<Reply> => {
    const texts: string[] = [];
    for (let refusals = 0; !signal?.aborted; refusals++) {
      const result = await session.prompt(refusals === 0 ? prompt : goOn);
      texts.push(result.text);
      if (signal?.aborted || (result.endedByRejection && refusals < MAX_REFUSALS)) continue;
      return { text: texts.filter(Boolean).join('\n\n'), failure: failureOfTurn(result, session.agentName) };
    }
    return { text: texts.filter(Boolean).join('\n\n'), failure: CANCELLED };
  };
  const close = (): Promise<void> => {
    signal?.removeEventListener('abort', stop);
    return session.close();
  };
  return { session, gaps, ask, close };
}

function failureOfTurn({ stop, failure, endedByRejection }: TurnResult, name: string): Failure | undefined {
  if (failure || stop === 'end_turn') return failure;
  const what = endedByRejection ? 'kept asking to do more than read' : (UNFINISHED[stop] ?? UNFINISHED.cancelled);
  return { cause: 'other', title: `${name} ${what}.`, remedies: ['retry'] };
}
