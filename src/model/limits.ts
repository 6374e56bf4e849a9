const MIB = 1024 * 1024;

/** Each is well above real use. Sizes of text are in characters. */
export const LIMITS = {
  /** One line of JSON-RPC, as in the SDK. */
  message: 32 * MIB,
  /** The text of one message or of one tool's terminal. */
  entryText: 32 * MIB,
  /** What a view is sent of one tool's output. The rest opens in an editor. */
  shownOutput: 64 * 1024,
  /** Both sides of a diff that a view is sent. A longer one opens in the diff editor. */
  shownDiff: 4 * MIB,
  /** A tool call's arguments, as kept for display. */
  toolInput: 64 * 1024,
  /** A file read through `fs/read_text_file`, in bytes. */
  file: 16 * MIB,
  /** What an agent's terminal keeps for it, in bytes, unless it asks for less. */
  terminalOutput: 8 * MIB,
  /** Lines of protocol traffic kept for Show Protocol Traffic, together. */
  traffic: 4 * MIB,
  subagentDepth: 16,
  /** The transcript that is handed to a new session. */
  handover: 120_000,
} as const;
