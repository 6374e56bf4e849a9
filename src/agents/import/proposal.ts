/** An entry of `parley.agents`. */
export interface Entry {
  name?: string;
  extends?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string | null>;
  model?: string;
  allowedModels?: string[];
}

/** One thing that was found in another program's config, and what importing it would add. */
export interface Proposal {
  /** The program whose config it is. */
  from: string;
  name: string;
  /** Why there is nothing to add. */
  skipped?: string;
  profile?: { id: string; entry: Entry };
  /** Values for SecretStorage, by the names that the profile uses. */
  secrets?: Record<string, string>;
  /** Values of `parley.vertex.*`. */
  vertex?: Record<string, string>;
  /** The registry id of an agent that has to be installed first. */
  install?: string;
  /** What is left behind. */
  notes?: string[];
}
