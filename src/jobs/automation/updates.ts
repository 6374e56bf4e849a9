// Tells a caller what happens in a session, in the published types.
import type { Log } from '../../agents/host.ts';
import type { Session } from '../../agents/session/session.ts';
import type * as api from '../../api.d.ts';
import { messageOf } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import type { Patch } from '../../model/patch.ts';
import type { Cost, Entry, Tokens, ToolEntry } from '../../model/thread.ts';
import { diffsOf, proseOf } from '../../model/tool-state.ts';

export type Listeners = Pick<api.SessionOptions, 'onUpdate' | 'onTraffic'>;

export function watch(session: Session, { onUpdate, onTraffic }: Listeners, log: Log): void {
  if (onTraffic) {
    session.on('traffic', ({ direction, line, secrets }) =>
      tell(log, onTraffic, { direction, line: mask(line, secrets) }),
    );
  }
  if (!onUpdate) return;
  const read = updatesOf(session);
  session.on('patch', (patch) => read(patch).forEach((update) => tell(log, onUpdate, update)));
}

/** A caller's listener is called in the middle of Parley's own work, which its faults must not break. */
export function tell<Value>(log: Log, listener: ((value: Value) => void) | undefined, value: Value): void {
  try {
    listener?.(value);
  } catch (error) {
    log.warn(`A listener that was given to the API threw: ${messageOf(error)}`);
  }
}

export function usageOf({ tokens, cost }: { tokens?: Tokens | null; cost?: Cost | null }): api.Usage {
  return { ...(tokens && { tokens: { ...tokens } }), ...(cost && { cost: { ...cost } }) };
}

function updatesOf(session: Session): (patch: Patch) => api.Update[] {
  const { thread } = session;
  let hasSpoken = false;

  return (patch) => {
    if (patch.op === 'truncate') return [];
    if (patch.op === 'meta') {
      const { cost, tokens, context } = patch.fields;
      if (!cost && !tokens && !context) return [];
      return [
        { type: 'usage', usage: usageOf(thread.meta), context: structuredClone(thread.meta.context) ?? undefined },
      ];
    }
    const at = patch.op === 'add' ? thread.entries.length - 1 : patch.at;
    const entry = thread.entries[at]!;
    if (entry.kind === 'notice')
      return [{ type: 'notice', severity: entry.severity, text: [entry.title, entry.text].filter(Boolean).join(': ') }];
    if (entry.kind === 'turn') hasSpoken = false;
    // Until the session is open, what comes is the replay of its history.
    if (!session.conversation && !(patch.op === 'set' && session.inTurn)) return [];
    if (entry.kind === 'tool') return toolUpdates(callOf(entry, at), patch);
    // A subagent's words and plans are no part of the reply.
    if (entry.parent !== undefined) return [];
    if (entry.kind === 'plan') return [{ type: 'plan', items: structuredClone(entry.items), text: entry.text }];
    const text = addedText(patch, entry);
    if (entry.kind === 'thought') return [{ type: 'thought', text }];
    if (entry.kind !== 'message') return [];
    const gap = patch.op === 'add' && hasSpoken ? '\n\n' : '';
    hasSpoken = true;
    return [{ type: 'text', text: gap + text }];
  };
}

function addedText(patch: Patch, entry: Entry): string {
  if (patch.op === 'append') return patch.text;
  return patch.op === 'add' && 'text' in entry ? entry.text : '';
}

function toolUpdates(call: api.ToolCall, patch: Patch): api.Update[] {
  const decision = patch.op === 'set' && 'decision' in patch.fields && patch.fields.decision;
  return [...(decision ? [{ type: 'permission', call, decision } as const] : []), { type: 'tool', call }];
}

function callOf(entry: ToolEntry, at: number): api.ToolCall {
  const { title, tool, status, command, exitCode } = entry;
  const paths = new Set([...entry.locations, ...diffsOf(entry)].map(({ path }) => path));
  return {
    id: String(at),
    title,
    kind: tool,
    status,
    paths: [...paths],
    command,
    output: entry.text || proseOf(entry),
    exitCode,
  };
}
