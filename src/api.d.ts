// The API that Parley exports to other extensions. This file stands alone: copy it into yours.

/** `await vscode.extensions.getExtension<ParleyApi>('parley.parley')?.activate()` */
export interface ParleyApi {
  /** Goes up with every change that could break a caller. */
  readonly version: 1;
  /** Starts an agent, sends one prompt and closes the session. */
  run(options: RunOptions): Promise<RunResult>;
  /** Starts an agent for several prompts. Close the session when you are done. */
  openSession(options?: SessionOptions): Promise<AgentSession>;
  /** The palette's review. Once it has started, failure and cancellation are in the report. */
  review(options?: ReviewOptions): Promise<ReviewReport>;
  /** The palette's rescue. Once it has started, failure and cancellation are in the result. */
  rescue(options: RescueOptions): Promise<RescueResult>;
  agents(): Promise<AgentProfile[]>;
  /** Starts the agent to find out, unless it is running. The default agent is the user's. */
  models(agent?: string): Promise<Model[]>;
}

/** What every promise here rejects with. Wrong options have the code `config`, and the message names them. */
export interface ParleyError extends Error {
  code:
    | 'missing'
    | 'config'
    | 'refused'
    | 'sign-in'
    | 'cloud-credentials'
    | 'rate-limit'
    | 'outdated'
    | 'crash'
    | 'timeout'
    | 'session-lost'
    | 'other';
  /** What a turn had come to when it failed. */
  result?: RunResult;
}

export interface AgentOptions {
  /** An id from `agents()`. The default is the user's. */
  agent?: string;
  /** Absolute, or relative to the current workspace folder, which is the default. */
  cwd?: string;
  model?: string;
  effort?: string;
  /** The name of one of the user's skills. */
  skill?: string;
  /** Cancels the work, and closes a session. */
  signal?: AbortSignal;
  onUpdate?: (update: Update) => void;
}

export interface SessionOptions extends AgentOptions {
  /** By name, as in `parley.mcpServers`, and in addition to those. */
  mcpServers?: Record<string, McpServer>;
  /** The `sessionId` of an earlier result with the same agent and folder. */
  resume?: string;
  /** Works in a copy of the folder, which is thrown away at the end. The result has its `changes`. */
  copy?: boolean;
  /** The default is `ask`. */
  permissions?: Permissions;
  timeouts?: Timeouts;
  onLifecycle?: (event: LifecycleEvent) => void;
  onTraffic?: (traffic: Traffic) => void;
}

export interface RunOptions extends SessionOptions {
  prompt: string;
}

export type McpServer =
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; type?: 'http' | 'sse'; headers?: Record<string, string> };

export interface Timeouts {
  /** From launching the agent to an open session. The default is `parley.timeouts.start`. */
  startMs?: number;
  /** For each prompt. There is no limit by default. */
  turnMs?: number;
  /** From a cancel to killing an agent that ignores it. The default is `parley.timeouts.stop`. */
  stopMs?: number;
}

/** `ask` leaves it to the user. No other answer switches the agent's mode, or beats one of the user's reject rules. */
export type PermissionAnswer = 'ask' | 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always';

/** A callback that throws, or gives no valid answer, rejects the request. */
export type Permissions =
  | PermissionAnswer
  | ((request: PermissionRequest, signal: AbortSignal) => PermissionAnswer | Promise<PermissionAnswer>);

export interface PermissionRequest {
  title: string;
  kind: ToolKind;
  command?: string;
  /** Absolute, with links resolved. */
  paths: string[];
  diffs: { path: string; oldText: string | null; newText: string }[];
  /** The call's arguments as JSON. */
  input?: string;
}

export interface AgentSession {
  readonly agent: AgentInfo;
  /** One at a time. */
  prompt(text: string): Promise<RunResult>;
  /** Ends the running prompt, which resolves as `cancelled`. The session takes more. */
  cancel(): Promise<void>;
  close(): Promise<void>;
}

export interface RunResult {
  /** What the agent said in this turn, without its thoughts. */
  text: string;
  /** `failed` occurs only in an error's `result`. */
  stopReason: 'end_turn' | 'max_tokens' | 'max_turn_requests' | 'refusal' | 'cancelled' | 'failed';
  /** Of this turn, as far as the agent reports it. */
  usage: Usage;
  /** The agent's own id, for `resume`. Absent if no prompt has reached it. */
  sessionId?: string;
  agent: AgentInfo;
  /** With `copy`: how the copy now differs from the folder that it was made of. */
  changes?: { path: string; patch?: string }[];
}

export interface Usage {
  tokens?: { input: number; output: number; total: number };
  cost?: Cost;
}

export interface Cost {
  amount: number;
  currency: string;
}

export interface AgentInfo {
  id: string;
  name: string;
  /** Who pays, in words. */
  billing: string;
  /** As the agent reports them. */
  version?: string;
  model?: string;
}

export interface AgentProfile extends Omit<AgentInfo, 'version'> {
  /** What is wrong with its settings. It will not start until that is corrected. */
  problem?: string;
}

export interface Model {
  id: string;
  name: string;
  description?: string;
}

export type ToolKind =
  | 'read'
  | 'edit'
  | 'delete'
  | 'move'
  | 'search'
  | 'execute'
  | 'think'
  | 'fetch'
  | 'switch_mode'
  | 'other';

/** The whole call as it stands, each time that it changes. */
export interface ToolCall {
  id: string;
  title: string;
  kind: ToolKind;
  status: 'pending' | 'waiting' | 'running' | 'completed' | 'failed' | 'rejected' | 'cancelled';
  paths: string[];
  command?: string;
  output: string;
  exitCode?: number;
}

/** More types may be added, so ignore those that you do not know. */
export type Update =
  /** The `text` updates of a turn, joined, are its result's `text`. */
  | { type: 'text' | 'thought'; text: string }
  | { type: 'tool'; call: ToolCall }
  /** A request has been answered. `decision` is the option's name, and what chose it if the user did not. */
  | { type: 'permission'; call: ToolCall; decision: string }
  | { type: 'plan'; items: { text: string; status: 'pending' | 'in_progress' | 'completed' }[]; text: string }
  /** Totals over the session. `context` is in tokens. */
  | { type: 'usage'; usage: Usage; context?: { used: number; size: number } }
  | { type: 'notice'; severity: 'info' | 'warning' | 'error'; text: string };

export type LifecycleEvent =
  | { type: 'starting' }
  | { type: 'ready'; agent: AgentInfo }
  | { type: 'turnStarted' }
  | { type: 'turnEnded'; result: RunResult }
  | { type: 'closed' };

export interface Traffic {
  direction: 'sent' | 'received';
  /** One JSON-RPC message, with credentials masked. */
  line: string;
}

export interface ReviewOptions extends AgentOptions {
  /** The default is the working tree. */
  target?:
    | { kind: 'working-tree' | 'staged' }
    | { kind: 'branch'; branch?: string; base?: string }
    | { kind: 'commit'; commit?: string };
  adversarial?: boolean;
  focus?: string;
  /** A panel of 2 to 8, in place of `agent`, `model` and `effort`. */
  agents?: (string | { agent: string; model?: string; effort?: string })[];
  onTraffic?: (traffic: Traffic) => void;
}

export interface ReviewReport {
  /** `partial`: a part of the change was not reviewed. */
  status: 'complete' | 'partial' | 'failed' | 'cancelled';
  /** Only a complete review can `approve`. */
  verdict: 'approve' | 'needs-attention' | 'incomplete';
  /** The open ones, most severe first. */
  findings: Finding[];
  /** The folder that the paths here are relative to. */
  root: string;
  reviewed: string[];
  skipped: { file: string; reason: string }[];
  cost?: Cost;
  /** The whole report, with the reason for any failure. */
  markdown: string;
}

export interface Finding {
  severity: 'critical' | 'high' | 'medium' | 'low';
  title: string;
  /** Markdown from an agent: untrusted. */
  body: string;
  /** Lines count from 1, and both ends are included. */
  location?: { file: string; line: number; endLine: number };
  /** Replaces the lines of `location`. */
  suggestion?: string;
  /** Another member of the panel disagrees. */
  refuted: boolean;
}

export interface RescueOptions extends AgentOptions {
  /** Needed unless it resumes. */
  problem?: string;
  /** Works in a copy, which the user applies from the Jobs view. */
  background?: boolean;
  /** Only looks for the cause, under a reviewer's lock. */
  investigate?: boolean;
  /** The folder's last rescue, or the one with this `jobId`. */
  resume?: boolean | string;
  /** A shell command that must pass, which runs unasked, and how often the agent may try. */
  check?: string;
  tries?: number;
  /** The default is `ask`. */
  permissions?: Permissions;
}

export interface RescueResult {
  jobId: string;
  status: 'completed' | 'failed' | 'cancelled';
  summary: string;
  /** The agent's report and the files that changed, as Markdown. */
  text: string;
  usage: Usage;
}
