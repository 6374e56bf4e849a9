// What passes between the page and its highlighting worker.
import type { HighlightReply } from '../../model/highlighting.ts';

/** A stretch of code in one style. An empty colour is the default. */
export interface Span {
  text: string;
  colour: string;
  /** A sum of 1 for italic, 2 for bold and 4 for underline. */
  font: number;
}

export interface Job {
  language: string;
  code: string;
  /** The lines that come before the code. */
  context: string;
}

export type WorkerRequest =
  | (Extract<HighlightReply, { type: 'theme' }> & { dark: boolean })
  | Extract<HighlightReply, { type: 'grammars' }>
  | ({ type: 'job'; id: number } & Job);

export interface WorkerReply {
  id: number;
  /** Null for a language that has no grammar. */
  spans: Span[] | null;
}
