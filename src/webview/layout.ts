import type { Entry } from '../model/thread.ts';

export const TOP = -1;

/** The flat list of entries as it is read: under subagents, and with tool calls gathered into runs. */
export class Layout {
  /** The entries that start a row, for the chat (under `TOP`) and for each subagent. */
  readonly rows = new Map<number, number[]>([[TOP, []]]);
  /** For a tool call, the consecutive calls that it is among. */
  readonly runs = new Map<number, number[]>();
  latestPlan: number | undefined;
  latestPrompt = -1;

  constructor(private next: number) {}

  /** Places the entries that have been added since the last call. */
  extend(entries: Entry[]): this {
    for (; this.next < entries.length; this.next++) this.place(entries[this.next] as Entry, this.next);
    return this;
  }

  private place(entry: Entry, at: number): void {
    if (entry.kind === 'subagent') this.rows.set(at, []);
    if (entry.kind === 'plan' && entry.parent === undefined) this.latestPlan = at;
    if (entry.kind === 'user' && entry.parent === undefined) this.latestPrompt = at;
    // Until its subagent is loaded, an entry stands in the chat itself.
    const rows = this.rows.get(entry.parent ?? TOP) ?? (this.rows.get(TOP) as number[]);
    const folds = entry.kind === 'tool' && entry.tool !== 'switch_mode';
    const run = folds ? this.runs.get(rows.at(-1) ?? TOP) : undefined;
    (run ?? rows).push(at);
    if (folds) this.runs.set(at, run ?? [at]);
  }
}
