// The seam between "which program, with what environment" and "talk to it".
import type { AgentCapabilities, McpServer } from '@agentclientprotocol/sdk';
import type { Failure } from '../model/failure.ts';
import type { AgentError, Dialect } from './dialects/dialect.ts';

/** Where an agent is to work. */
export interface Place {
  cwd: string;
  /** The workspace folder that `cwd` is a copy of, whose consents apply to it. */
  origin?: string;
  /** Locks the agent to reading `cwd`. `hidden` are the real folders that it must not see. */
  lock?: { hidden: string[] };
  /** The agent is started only to sign in or out, and gets no prompt. */
  signingIn?: boolean;
}

export interface Launch {
  /** The profile's id and display name. */
  agent: string;
  name: string;
  dialect: Dialect;
  command: string;
  args: string[];
  /** The child's whole environment. */
  env: Record<string, string>;
  cwd: string;
  /** Values to mask wherever traffic or logs are shown. */
  secrets: string[];
  billing: string;
  /** Names of the inherited variables that the agent does not get. */
  withheld?: string[];
  /** The mode and model to start in, unless the user picks others. */
  mode?: string;
  model?: string;
  /** Goes as `_meta` on every `session/new`, `session/load` and `session/resume`. */
  sessionMeta?: Record<string, unknown>;
  /** Present when locked. The session must end up in `mode`; `gaps` says what the lock cannot enforce. */
  lock?: { gaps: string[] };
  explain(error: AgentError): Failure;
  /** The configured MCP servers that this agent can take, and a sentence for each that it cannot. */
  mcpServers(capabilities: AgentCapabilities, extra: McpServer[]): Promise<{ servers: McpServer[]; leftOut: string[] }>;
}

export interface AgentSummary {
  id: string;
  name: string;
  billing: string;
  model?: string;
  allowedModels: string[];
  /** What is wrong with its entry in the settings. It will not start until that is corrected. */
  problem?: string;
}

export interface Launcher {
  /** Starts nothing, and reads only the list of installed agents. */
  agents(): AgentSummary[];
  /** Checks trust, billing and consent, and finds the program. Throws a `FailureError` if the agent may not start. */
  prepare(agent: string, place: Place): Promise<Launch>;
}
