// Arranges the flat list of entries as it is read: under subagents, and with tool calls gathered into runs.
import type { Entry } from '../../model/thread.ts';

export interface Layout {
  /** The entries that start a row, for the chat (under `TOP`) and for each subagent. */
  rows: Map<number, number[]>;
  /** For a tool call, the consecutive calls that it is among. */
  runs: Map<number, number[]>;
  latestPlan: number | undefined;
}

export const TOP = -1;

export function layOut(entries: Entry[], from: number): Layout {
  const layout: Layout = { rows: new Map([[TOP, []]]), runs: new Map(), latestPlan: undefined };
  for (let at = from; at < entries.length; at++) {
    const entry = entries[at] as Entry;
    if (entry.kind === 'subagent') layout.rows.set(at, []);
    if (entry.kind === 'plan' && entry.parent === undefined) layout.latestPlan = at;
    // Until its subagent is loaded, an entry stands in the chat itself.
    const rows = layout.rows.get(entry.parent ?? TOP) ?? (layout.rows.get(TOP) as number[]);
    const folds = entry.kind === 'tool' && entry.tool !== 'switch_mode';
    const run = folds ? layout.runs.get(rows.at(-1) ?? TOP) : undefined;
    (run ?? rows).push(at);
    if (folds) layout.runs.set(at, run ?? [at]);
  }
  return layout;
}
