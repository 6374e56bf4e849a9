import type { ConsentHost } from '../config/consent.ts';
import type { Env, VertexSettings } from '../dialects/dialect.ts';

/** The user's settings. Those that are written by hand are checked where they are used. */
export interface AgentSettings {
  agents: unknown;
  mcpServers: unknown;
  vertex: VertexSettings;
  /** The editor's `http.proxy` and `http.noProxy`. */
  proxy?: string;
  noProxy?: string[];
}

/** An agent in Parley's own storage. */
export interface InstalledAgent {
  /** Its id in the registry. */
  id: string;
  name: string;
  command: string;
  args: string[];
  env: Env;
}

/** What a launcher needs from its surroundings. */
export interface LauncherHost {
  settings(): AgentSettings;
  /** The environment that agents inherit. */
  env: Record<string, string | undefined>;
  home: string;
  storage: string;
  /** The open workspace folders. */
  folders(): string[];
  trusted(): boolean;
  secret(name: string): Promise<string | undefined>;
  /** Asks for a value that an MCP server needs. */
  input?(request: { id: string; description: string; password: boolean }): Promise<string | undefined>;
  consent: ConsentHost;
  installed(): InstalledAgent[];
}
