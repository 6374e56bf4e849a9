import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ThreadEvent, ToolFields } from '../../model/events.ts';
import type { ConfigFile, ConfigSource } from '../config/repository.ts';

/** An error reply from an agent, or the text of a turn that its dialect marked as failing. */
export interface AgentError {
  code?: number;
  message: string;
  data?: unknown;
}

export type Env = Record<string, string>;

export interface VertexSettings {
  project: string;
  region: string;
  /** Claude's model. */
  model: string;
}

/** How to know an agent's program and where to get it. */
export interface Product {
  name: string;
  registryId: string;
  package: string;
  bin: string;
  args: string[];
  /** The version that Parley is tested with. Only the built-in agents have one. */
  version?: string;
  /** Earlier names of the package or the program. */
  aliases?: string[];
  /** The oldest major version of Node that runs it. */
  node?: number;
}

/** A launch in the making, which a dialect completes in place. */
export interface Draft {
  readonly name: string;
  readonly cwd: string;
  readonly home: string;
  /** A folder for files that the agent is pointed at. */
  readonly storage: string;
  readonly onVertex: boolean;
  /** The folders in which the agent finds a repository's config, and what it finds there. */
  readonly folders: string[];
  readonly config: ConfigFile[];
  readonly secrets: string[];
  /** The inherited variables that the agent does not get. */
  readonly withheld: string[];
  /** Set while the user signs in, when the agent's present sign-in is no reason to refuse. */
  readonly signingIn: boolean;
  /** The variables that the profile sets. */
  readonly own: Env;
  env: Env;
  args: string[];
  sessionMeta?: Record<string, unknown>;
}

/** All that is particular to one agent. No file outside this folder tests an agent's name. */
export interface Dialect {
  /** The mode in which the agent asks before it writes. */
  askingMode?: string;
  /** Any error from `fs/read_text_file` stops this agent from creating the file. */
  readsMissingFileAsEmpty?: boolean;
  /** Beside a resource or a link this agent drops every image, and it pastes a linked file or folder in whole. */
  takesContextAsText?: boolean;
  /** A command goes on however its turn ends, even by a cancel, until the session is closed. */
  commandsOutliveTurn?: boolean;
  /** It stores a session's total cost only as it exits, so that after a kill the total goes back. */
  storesCostOnExit?: boolean;
  /** The fields to correct in a tool call, whether that comes as an update or in a permission request. */
  amendCall?(call: ToolCallUpdate, fields: ToolFields): ToolFields | undefined;
  /** Corrects the events that the standard adapter made of an update. */
  amend?(update: SessionUpdate, events: ThreadEvent[]): ThreadEvent[];

  product?: Product;
  /** Names of the files and folders that hold its config in a repository. */
  configPaths?: string[];
  /** The parts of those that can run programs, allow tools or choose who is billed. */
  configSources?: ConfigSource[];
  /** Inherited variables that it gets only if the profile asks for them. */
  withholds?: RegExp;
  /** Who pays, given the variables that the profile sets. */
  billing?(own: Record<string, string | null>): string;
  /** The variables that put it on Vertex AI. `credentials` is the Application Default Credentials file. */
  vertexEnv?(vertex: VertexSettings, credentials: string): Env;
  /**
   * How it takes an API key: in `variable`, in place of the sign-in `method`.
   * With `ownProfile`, a key gets a profile of its own, so that the built-in one is never billed to a key.
   */
  key?: { variable: string; method?: string; ownProfile: boolean };
  /** For an agent that remembers one sign-in method for all its uses: the one for Vertex AI, and what choosing another does. */
  sharedSignIn?: { vertexMethod: string; warning: string };
  /** Its program, run in a terminal without the product's arguments, offers sign-in. That works where no browser can open. */
  signsInFromCli?: boolean;
  /** Its ordinary command-line program, how to reach that through the adapter, and the arguments that hold its billing. */
  cli?: { bin: string; throughAdapter: string[]; args(draft: Draft): string[] };
  /** Keeps config files from changing who is billed, or throws. */
  holdBilling?(draft: Draft): Promise<void>;
  /** Makes it unable to write, or to read the `hidden` folders. Returns what it cannot enforce. */
  lock?(draft: Draft, hidden: string[]): Promise<string[]>;
}
