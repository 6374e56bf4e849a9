// What a session does for its agent, free of any protocol version.
import type { ThreadEvent } from '../model/events.ts';
import type { Failure } from '../model/failure.ts';
import type { Answer, Decision, PermissionOption, Question } from '../model/requests.ts';

export type ToolEvent = Extract<ThreadEvent, { type: 'tool' }>;

/** `source` is a subagent's id, or empty for the agent itself. `signal` aborts when the agent withdraws a request. */
export interface Peer {
  event(event: ThreadEvent, source: string): void;
  permission(call: ToolEvent, options: PermissionOption[], source: string, signal: AbortSignal): Promise<Decision>;
  question(question: Question, signal: AbortSignal): Promise<Answer>;
  /** Undefined if there is no such file. */
  readFile(path: string, signal: AbortSignal): Promise<string | undefined>;
  writeFile(path: string, text: string, signal: AbortSignal): Promise<void>;
  /** The agent's process is gone. */
  lost(failure: Failure): void;
}
