import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { ThreadEvent } from '../../model/events.ts';

/** An error reply from an agent, or the text of a turn that its dialect marked as failing. */
export interface AgentError {
  code?: number;
  message: string;
  data?: unknown;
}

/** All that is particular to one agent. No file outside this folder tests an agent's name. */
export interface Dialect {
  /** The mode in which the agent asks before it writes. */
  askingMode?: string;
  /** Any error from `fs/read_text_file` stops this agent from creating the file. */
  readsMissingFileAsEmpty?: boolean;
  /** The agent ends its turn as `cancelled` when a permission request is rejected. */
  rejectionEndsTurn?: boolean;
  /** Corrects the events that the standard adapter made of an update. */
  amend?(update: SessionUpdate, events: ThreadEvent[]): ThreadEvent[];
}
