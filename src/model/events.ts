// What an agent can say, in Parley's own words. A protocol adapter or a dialect makes these; the reducer folds them.
import type { AgentCommand, Content, Cost, Entry, PlanItem, SessionOption, ToolEntry, WorkStatus } from './thread.ts';

export type ToolFields = Partial<Omit<ToolEntry, 'kind' | 'cut'>>;

export type ThreadEvent =
  /** Consecutive chunks of one role and message join into one entry. */
  | { type: 'chunk'; role: 'user' | 'message' | 'thought'; content: Content; messageId?: string }
  /** Creates the call or updates it. `output` is added to its terminal text; `fields.text` replaces that. */
  | { type: 'tool'; id: string; fields: ToolFields; announced?: boolean; output?: string; terminalId?: string }
  | { type: 'permission'; id: string; state: 'waiting' | 'allowed' | 'rejected' | 'cancelled'; decision?: string }
  | { type: 'plan'; id: string; items: PlanItem[]; text: string }
  | { type: 'planRemoved'; id: string }
  /** `unknown` means that the agent has lost sight of it. `error` says why it failed. */
  | {
      type: 'subagent';
      id: string;
      title?: string;
      text?: string;
      status?: WorkStatus | 'unknown';
      error?: string;
      canStop?: boolean;
    }
  | { type: 'compaction'; id: string; status?: WorkStatus; text?: string; append?: string }
  | { type: 'options'; options: SessionOption[] }
  | { type: 'mode'; value: string }
  | { type: 'commands'; commands: AgentCommand[] }
  | { type: 'title'; title: string }
  /** `cost` is the running total since the agent opened the session. */
  | { type: 'usage'; used: number; size: number; cost?: Cost }
  /** The text that was just said is taken back, and will be said anew. */
  | { type: 'retracted' }
  /** The turn has failed, and what the agent says next is the error rather than a reply. */
  | { type: 'failing' }
  | { type: 'entry'; entry: Entry };
