// Gets a whole answer out of an agent that nobody is watching.
import type { Session } from '../agents/session/session.ts';
import type { TurnResult } from '../agents/session/setup.ts';
import type { Failure } from '../model/failure.ts';
import type { Prompt, StopReason } from '../model/thread.ts';

export interface Reply {
  text: string;
  /** Set unless the agent finished its answer. */
  failure?: Failure;
}

export const CANCELLED: Failure = { cause: 'refused', title: 'It was cancelled.', remedies: ['retry'] };

const MAX_REFUSALS = 8;

const UNFINISHED: Partial<Record<StopReason, string>> = {
  max_tokens: 'reached its output limit, so its answer is cut off',
  max_turn_requests: 'reached its limit of steps before it finished',
  refusal: 'refused to answer',
  cancelled: 'stopped before it finished',
};

/** An agent that ends its turn when a request is refused is sent `goOn`, a bounded number of times. */
export async function ask(
  session: Session,
  prompt: Prompt | string,
  goOn: string,
  signal?: AbortSignal,
): Promise<Reply> {
  const texts: string[] = [];
  const reply = (failure?: Failure): Reply => ({ text: texts.filter(Boolean).join('\n\n'), failure });
  const stop = (): void => void session.stop();
  signal?.addEventListener('abort', stop);
  try {
    for (let refusals = 0; !signal?.aborted; refusals++) {
      const result = await session.prompt(refusals === 0 ? prompt : goOn);
      texts.push(result.text);
      if (signal?.aborted || (result.endedByRejection && refusals < MAX_REFUSALS)) continue;
      return reply(failureOfTurn(result, session.agentName));
    }
    return reply(CANCELLED);
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}

function failureOfTurn({ stop, failure, endedByRejection }: TurnResult, name: string): Failure | undefined {
  // The agent's own advice is for a chat.
  if (failure?.cause === 'crash') return { ...failure, advice: undefined };
  if (failure || stop === 'end_turn') return failure;
  const what = endedByRejection ? 'kept asking for what it was refused' : (UNFINISHED[stop] ?? UNFINISHED.cancelled);
  return { cause: 'other', title: `${name} ${what}.`, remedies: ['retry'] };
}
