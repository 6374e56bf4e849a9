import type { McpServer } from '@agentclientprotocol/sdk';
import type { Failure } from '../../model/failure.ts';
import type { RequestQueue } from '../../model/request-queue.ts';
import type { Decision, PermissionRequest } from '../../model/requests.ts';
import type { Attachment, Cost, StopReason, Thread, Tokens } from '../../model/thread.ts';
import type { Lease } from '../acp/pool.ts';
import type { SessionHost, Timeouts } from '../host.ts';
import type { Launch, Place } from '../launch.ts';
import type { Session } from './session.ts';

/** Decides a request. `ask` leaves it to the user's allow rules and then to the user. Reject rules come before this. */
export type PermissionPolicy = (
  request: PermissionRequest,
  ask: (request: PermissionRequest) => Promise<Decision>,
  signal: AbortSignal,
) => Decision | Promise<Decision>;

/** All that tells a chat from a review, a rescue, a teammate or an API call. */
export interface SessionSetup extends Place {
  purpose: 'chat' | 'job' | 'api';
  agent: string;
  /** Parley's own id for it. Random unless a stored chat is being reopened. */
  id?: string;
  title?: string;
  /** The other workspace folders. */
  folders?: string[];
  model?: string;
  effort?: string;
  mode?: string;
  skills?: string[];
  mcpServers?: McpServer[];
  /** The default is to ask. */
  permissions?: PermissionPolicy;
  /** A thread to go on with. If it has a `sessionId` but no entries, the agent's own history fills it. */
  thread?: Thread;
  /** Settles once `cwd` holds its files. The process may start before that, the session does not. */
  cwdReady?: Promise<void>;
  /** Shares no process, so that all of its traffic is its own. */
  ownProcess?: boolean;
  timeouts?: Partial<Timeouts>;
}

export interface TurnResult {
  /** The index of the turn's prompt in the thread. */
  at: number;
  stop: StopReason;
  /** All that the agent said in the turn, without its thoughts and subagents. */
  text: string;
  failure?: Failure;
  tokens?: Tokens;
  cost?: Cost;
  /** The agent ended the turn because a request was rejected, not because it was stopped. */
  endedByRejection: boolean;
}

/** Lets a feature take part in every session. Hooks run one after another, in the order they were added. */
export interface SessionHook {
  /** The agent is open and the prompt is about to go, with what is put in `context`. Throwing fails the turn. */
  beforeTurn?(session: Session, turn: { at: number; signal: AbortSignal; context: Attachment[] }): Promise<void>;
  /** Follows every `beforeTurn` that succeeded, however the turn ended. */
  afterTurn?(session: Session, result: TurnResult): Promise<void>;
  /** More servers for the session that is being opened. Not asked for a locked one. */
  mcpServers?(session: Session): Promise<McpServer[]>;
}

/** What all sessions share. */
export interface Runtime {
  host: SessionHost;
  requests: RequestQueue;
  hooks: SessionHook[];
  acquire(launch: Launch, ownProcess?: boolean): Promise<Lease>;
}
