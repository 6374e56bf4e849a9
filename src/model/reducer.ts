import { CONTEXT_LIMITS } from './context/limits.ts';
import type { ThreadEvent, ToolFields } from './events.ts';
import { LIMITS } from './limits.ts';
import { applyPatch, type Patch } from './patch.ts';
import { replayedAttachment, type AttachedContent } from './replayed-attachment.ts';
import type { Entry, Thread, ThreadMeta, ToolEntry } from './thread.ts';
import { isUnfinished, toolChanges } from './tool-state.ts';
import { addCost } from './totals.ts';

type EventOf<Type> = Extract<ThreadEvent, { type: Type }>;

const NEW_TOOL: ToolEntry = {
  kind: 'tool',
  title: 'Tool call',
  tool: 'other',
  status: 'pending',
  locations: [],
  content: [],
  text: '',
};

/** Folds events into a thread and reports each change as a patch. `source` is the id of the subagent that spoke. */
export class Reducer {
  /** The entries that the agent can still update, by kind, source and the agent's id. */
  private readonly known = new Map<string, number>();
  /** For each source, the text entry that its next chunk may join. */
  private readonly open = new Map<string, { at: number; role: string; messageId?: string }>();
  /** The entries that are at work, each with the thread's last entry at the time when that work began. */
  private readonly unfinished = new Map<number, number>();
  private readonly openRequests = new Map<number, number>();
  private turnStart = 0;
  private costReported = false;

  constructor(
    readonly thread: Thread,
    private readonly report: (patch: Patch) => void,
  ) {
    for (let at = 0; at < thread.entries.length; at++) this.track(at);
  }

  /** Whether any tool call or subagent is still at work. */
  get busy(): boolean {
    return this.unfinished.size > 0;
  }

  reduce(event: ThreadEvent, source = ''): void {
    switch (event.type) {
      case 'chunk':
        return this.chunk(event, source);
      case 'tool':
        return this.tool(event, source);
      case 'permission':
        return this.permission(event, source);
      case 'plan': {
        // Each turn shows the plan again, so that it is where the reader is.
        const key = `plan:${source}:${event.id}`;
        if ((this.known.get(key) ?? 0) < this.turnStart) this.known.delete(key);
        const fields = { items: event.items, text: event.text, removed: false };
        return void this.upsert(key, { kind: 'plan', ...fields }, fields, source);
      }
      case 'planRemoved':
        return this.set(this.known.get(`plan:${source}:${event.id}`), { removed: true });
      case 'subagent':
        return this.subagent(event, source);
      case 'compaction': {
        const { type, id, append, ...fields } = event;
        const entry = { kind: type, status: 'running', text: '' } as const;
        return this.append(this.upsert(`compaction:${source}:${id}`, entry, defined(fields), source), append);
      }
      case 'retracted': {
        const { entries } = this.thread;
        const at = entries.findLastIndex(({ kind }) => kind !== 'thought');
        return entries[at]?.kind === 'message' ? this.set(at, { text: '' }) : undefined;
      }
      case 'entry':
        return void this.add(event.entry, source);
      default:
        // A subagent's options and usage are its own, not the chat's.
        if (!source) this.setMeta(this.metaOf(event));
    }
  }

  add(entry: Entry, source = ''): number {
    const at = this.thread.entries.length;
    const parent = this.known.get(`subagent::${source}`);
    if (entry.kind === 'user' && !source) this.turnStart = at;
    this.open.delete(source);
    this.commit({ op: 'add', entry: parent === undefined ? entry : { ...entry, parent } });
    this.track(at);
    return at;
  }

  set(at: number | undefined, fields: Partial<Entry>): void {
    if (at === undefined || !this.thread.entries[at] || Object.keys(fields).length === 0) return;
    this.commit({ op: 'set', at, fields: defined(fields) });
    this.track(at);
  }

  setMeta(fields: Partial<ThreadMeta>): void {
    if (Object.keys(fields).length > 0) this.commit({ op: 'meta', fields });
  }

  truncate(length: number): void {
    this.disconnect();
    this.turnStart = 0;
    this.commit({ op: 'truncate', length });
  }

  /** Marks as cancelled the work that the agent will not finish, which is all but what `goesOn`. */
  cancelUnfinished(goesOn: (entry: Entry, at: number) => boolean = () => false): void {
    for (const at of this.unfinished.keys()) {
      const entry = this.thread.entries[at];
      if (entry && !goesOn(entry, at)) this.set(at, { status: 'cancelled' });
    }
  }

  /** The agent's session is over, and its ids with it. With `costUnstored`, its total falls back to where it began. */
  disconnect(costUnstored = false): void {
    this.cancelUnfinished();
    const { reportedCost } = this.thread.meta;
    if (costUnstored && this.costReported && reportedCost)
      this.setMeta({ reportedCost: { ...reportedCost, latest: reportedCost.atStart } });
    for (const map of [this.known, this.open, this.openRequests]) map.clear();
    this.costReported = false;
  }

  entryOf(kind: 'tool' | 'subagent', id: string, source = ''): Entry | undefined {
    return this.thread.entries[this.known.get(`${kind}:${source}:${id}`) ?? -1];
  }

  subagentAt(at: number): string | undefined {
    const key = [...this.known].find(([name, index]) => index === at && name.startsWith('subagent::'))?.[0];
    return key?.slice('subagent::'.length);
  }

  /** The ids of those that were set to work, for the first time or again, since the entry `from`. */
  stoppableSubagents(from: number): string[] {
    return [...this.unfinished].flatMap(([at, began]) => {
      const entry = this.thread.entries[at];
      return (began >= from && entry?.kind === 'subagent' && entry.canStop && this.subagentAt(at)) || [];
    });
  }

  private chunk({ role, content, messageId }: EventOf<'chunk'>, source: string): void {
    if (content.type === 'diff' || (content.type !== 'text' && role !== 'user'))
      return void this.add({ kind: 'content', content }, source);
    if (content.type === 'text' && !content.text) return;
    let open = this.open.get(source);
    if (open?.role !== role || (messageId ?? open.messageId) !== (open.messageId ?? messageId)) {
      const text = content.type === 'text' ? content.text : '';
      const entry: Entry = role === 'user' ? { kind: role, text, attachments: [], time: 0 } : { kind: role, text };
      open = { at: this.add(entry, source), role, messageId };
      this.open.set(source, open);
    } else if (content.type === 'text') this.append(open.at, content.text);
    if (content.type !== 'text') this.attach(open.at, content);
  }

  private attach(at: number, content: AttachedContent): void {
    const entry = this.thread.entries[at];
    if (entry?.kind !== 'user' || entry.attachments.length >= CONTEXT_LIMITS.attachments) return;
    const attachment = replayedAttachment(content, entry.attachments.length);
    // A file's text may follow a link to it.
    const attachments = new Map(entry.attachments.map((one) => [one.id, one])).set(attachment.id, attachment);
    this.set(at, { attachments: [...attachments.values()] });
  }

  private tool({ id, fields, announced, output }: EventOf<'tool'>, source: string): void {
    const key = `tool:${source}:${id}`;
    const at = this.known.get(key) ?? -1;
    // Some agents number their calls from one in every turn.
    if (announced && at < this.turnStart && !this.unfinished.has(at)) this.known.delete(key);
    const entry = this.entryOf('tool', id, source);
    const changes: ToolFields = entry?.kind === 'tool' ? toolChanges(entry, defined(fields)) : defined(fields);
    this.append(this.upsert(key, NEW_TOOL, changes, source), output);
  }

  private subagent({ type, id, status, error, ...fields }: EventOf<'subagent'>, source: string): void {
    const entry = { kind: type, title: 'Subagent', text: '', status: 'running', canStop: false } as const;
    const changes = { ...fields, status: status === 'unknown' ? undefined : status };
    const at = this.upsert(`subagent::${id}`, entry, defined(changes), source);
    if (error) this.add({ kind: 'notice', severity: 'error', title: 'The subagent failed', text: error }, id);
    // No end will be reported for what it was doing. An end that it had reached stands.
    if (status === 'unknown') this.cancelUnfinished((work, index) => index !== at && work.parent !== at);
    if (status === 'cancelled' || status === 'failed')
      this.cancelUnfinished((call) => call.parent !== at || call.kind !== 'tool' || call.background === true);
  }

  private permission({ id, state, decision }: EventOf<'permission'>, source: string): void {
    const at = this.known.get(`tool:${source}:${id}`);
    if (at === undefined) return;
    const open = (this.openRequests.get(at) ?? 0) + (state === 'waiting' ? 1 : -1);
    if (open > 0) this.openRequests.set(at, open);
    else this.openRequests.delete(at);
    const settled = state === 'allowed' ? 'running' : state;
    const status = open > 0 ? 'waiting' : settled;
    this.set(at, state === 'waiting' || this.unfinished.has(at) ? { status, decision } : { decision });
  }

  private metaOf(event: ThreadEvent): Partial<ThreadMeta> {
    const { renamed, cost, reportedCost } = this.thread.meta;
    if (event.type === 'options') return { options: event.options };
    if (event.type === 'commands') return { commands: event.commands };
    if (event.type === 'title') return renamed ? {} : { title: event.title };
    if (event.type !== 'usage') return {};
    const context = { used: event.used, size: event.size };
    if (!event.cost) return { context };
    const { amount, currency } = event.cost;
    // A total goes on across a resume, unless the agent was killed before it had stored it, or counts from zero again.
    const { latest = 0, atStart = 0 } = reportedCost ?? {};
    const from = (this.costReported ? [latest] : [latest, atStart]).find((total) => total <= amount) ?? 0;
    const reported = { latest: amount, atStart: this.costReported ? atStart : from };
    this.costReported = true;
    return { context, cost: addCost(cost, { amount: amount - from, currency }), reportedCost: reported };
  }

  private upsert(key: string, blank: Entry, fields: Partial<Entry>, source: string): number {
    const known = this.known.get(key);
    this.set(known, fields);
    const at = known ?? this.add({ ...blank, ...fields } as Entry, source);
    this.known.set(key, at);
    return at;
  }

  private append(at: number, text: string | undefined): void {
    const entry = this.thread.entries[at];
    if (!text || !entry || !('text' in entry)) return;
    const room = LIMITS.entryText - entry.text.length;
    if (room < 0) return;
    const kept = text.length > room ? `${text.slice(0, room)}\n[Parley keeps no more than 32 MiB of this.]` : text;
    this.commit({ op: 'append', at, text: kept });
  }

  private track(at: number): void {
    const { entries } = this.thread;
    if (!isUnfinished(entries[at])) this.unfinished.delete(at);
    else if (!this.unfinished.has(at)) this.unfinished.set(at, entries.length - 1);
  }

  private commit(patch: Patch): void {
    applyPatch(this.thread, patch);
    this.report(patch);
  }
}

/** JSON drops undefined, so a patch that held it would do one thing here and another in a replica. */
function defined<Fields extends object>(fields: Fields): Fields {
  const kept = {} as Fields;
  for (const name in fields) if (fields[name] !== undefined) kept[name] = fields[name];
  return kept;
}
