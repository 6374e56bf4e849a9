// What sessions need from the program around them.
import type { Rule } from '../model/rules.ts';
import type { Launcher } from './launch.ts';

export interface Log {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** One raw JSON-RPC line. Pass it through `mask` before anyone sees it. */
export interface Traffic {
  agent: string;
  direction: 'sent' | 'received';
  line: string;
  secrets: readonly string[];
}

/** Text as the user sees it, unsaved edits included. */
export interface TextFiles {
  /** Undefined if there is no such file. */
  read(path: string): Promise<string | undefined>;
  /**
   * Keeps the file's encoding and line ends. If the file exists, `onto` gives the text to write in place of `text`,
   * from the file's at the last moment, since the user may be typing in it.
   */
  write(path: string, text: string, onto: (current: string) => string): Promise<void>;
}

export interface Timeouts {
  /** From launching the program to an open session. */
  startMs: number;
  /** From Stop to killing an agent that ignores it. */
  stopMs: number;
  /** Until an idle session is closed, to be reopened by the next prompt. */
  idleMs: number;
}

export interface SessionHost {
  launcher: Launcher;
  files: TextFiles;
  log: Log;
  /** Parley's version, for the handshake. */
  version: string;
  rules(): Rule[];
  timeouts(): Timeouts;
}
