// A chat as Parley keeps, stores and shows it. No wire type appears here.
import type { Failure } from './failure.ts';

export interface Location {
  path: string;
  line?: number;
}

export interface Diff {
  type: 'diff';
  path: string;
  /** Null for a new file. Some agents send only the changed fragment on both sides. */
  oldText: string | null;
  newText: string;
  /** In a view only: the texts were too long to send. */
  cut?: boolean;
}

export type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; mimeType: string; data: string }
  | { type: 'link'; name: string; uri: string }
  | { type: 'resource'; uri: string; text: string }
  | Diff;

/** Context that goes with a prompt, shown as a chip. */
export interface Attachment {
  id: string;
  label: string;
  /** A codicon name. */
  icon: string;
  content: Exclude<Content, Diff>;
}

export interface Prompt {
  text: string;
  attachments: Attachment[];
}

export const TOOL_KINDS = [
  'read',
  'edit',
  'delete',
  'move',
  'search',
  'execute',
  'think',
  'fetch',
  'switch_mode',
  'other',
] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** `waiting` means that the call waits for permission. */
export type ToolStatus = 'pending' | 'waiting' | 'running' | 'completed' | 'failed' | 'rejected' | 'cancelled';
export type WorkStatus = 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled';

/** A job is interrupted when its agent dies at work, or the window that ran it goes away. */
export type JobState = WorkStatus | 'interrupted';
export type StopReason = 'end_turn' | 'max_tokens' | 'max_turn_requests' | 'refusal' | 'cancelled' | 'failed';

export interface Cost {
  amount: number;
  currency: string;
}

export interface Tokens {
  input: number;
  output: number;
  total: number;
}

export interface UserEntry extends Prompt {
  kind: 'user';
  time: number;
  /** Sent into a running turn, so it has no turn of its own. */
  steered?: boolean;
}

export interface TextEntry {
  kind: 'message' | 'thought';
  /** Markdown. */
  text: string;
}

export interface ContentEntry {
  kind: 'content';
  content: Content;
}

export interface ToolEntry {
  kind: 'tool';
  title: string;
  tool: ToolKind;
  status: ToolStatus;
  locations: Location[];
  content: Content[];
  /** Terminal output, with its ANSI escapes. */
  text: string;
  command?: string;
  /** The call's arguments as JSON. */
  input?: string;
  exitCode?: number;
  /** A command that the agent left running, and that Stop does not interrupt. */
  background?: boolean;
  /** The option that answered its permission request, and the rule if one chose it. */
  decision?: string;
  /** Set on a view's copy when that holds only part of the output. */
  cut?: boolean;
}

export interface PlanItem {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export interface PlanEntry {
  kind: 'plan';
  items: PlanItem[];
  /** Markdown, where the plan is prose. */
  text: string;
  removed?: boolean;
}

export interface NoticeEntry {
  kind: 'notice';
  severity: 'info' | 'warning' | 'error';
  title: string;
  text: string;
}

export interface FailureEntry {
  kind: 'failure';
  failure: Failure;
}

/** The end of a turn. */
export interface TurnEntry {
  kind: 'turn';
  stop: StopReason;
  ms: number;
  tokens?: Tokens;
  cost?: Cost;
}

export interface ChangedFile {
  /** Relative to the checkpoint's folder. */
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** Both are 0 for a binary file. */
  added: number;
  removed: number;
  state: 'open' | 'kept' | 'undone';
}

/** The files that changed between two checkpoints. */
export interface ChangesEntry {
  kind: 'changes';
  changeSetId: string;
  /** The folder's name, where the session has several. */
  folder?: string;
  files: ChangedFile[];
}

/** Heads the entries whose `parent` is its index. */
export interface SubagentEntry {
  kind: 'subagent';
  title: string;
  text: string;
  status: WorkStatus;
  canStop: boolean;
}

export interface CompactionEntry {
  kind: 'compaction';
  status: WorkStatus;
  /** The summary, in Markdown. */
  text: string;
}

/** A link to a review, rescue or teammate that this chat started. */
export interface JobEntry {
  kind: 'job';
  jobId: string;
  title: string;
  status: JobState;
  cost?: Cost;
}

export type Entry = (
  | UserEntry
  | TextEntry
  | ContentEntry
  | ToolEntry
  | PlanEntry
  | NoticeEntry
  | FailureEntry
  | TurnEntry
  | ChangesEntry
  | SubagentEntry
  | CompactionEntry
  | JobEntry
) & {
  /** The index of the subagent entry that this belongs under. */
  parent?: number;
};

export interface OptionChoice {
  value: string;
  name: string;
  description?: string;
  group?: string;
}

/** Something that the agent lets the user set. A boolean `value` is a switch, with no choices. */
export interface SessionOption {
  id: string;
  name: string;
  description?: string;
  /** `mode`, `model`, `thought_level`, or the agent's own word. */
  category: string;
  value: string | boolean;
  choices: OptionChoice[];
}

export interface AgentCommand {
  name: string;
  description: string;
  hint?: string;
}

export interface ThreadMeta {
  /** The agent's own total for its session: the latest, and what that stood at when its process started. */
  reportedCost?: { latest: number; atStart: number } | null;
  agent: string;
  cwd: string;
  title: string;
  /** The user named it, so the agent's titles no longer apply. */
  renamed: boolean;
  /** The agent's id for the conversation, once it has had a prompt. */
  sessionId: string | null;
  options: SessionOption[];
  /** Option values to start a new session with. One that is reopened gets the values in `options`. */
  picked: Record<string, string | boolean>;
  commands: AgentCommand[];
  context: { used: number; size: number } | null;
  /** Totals over the chat. */
  tokens: Tokens | null;
  cost: Cost | null;
}

/** An entry is known by its index, which never changes. */
export interface Thread {
  meta: ThreadMeta;
  entries: Entry[];
}

export function emptyThread(agent: string, cwd: string): Thread {
  return {
    meta: {
      agent,
      cwd,
      title: '',
      renamed: false,
      sessionId: null,
      options: [],
      picked: {},
      commands: [],
      context: null,
      tokens: null,
      cost: null,
    },
    entries: [],
  };
}
