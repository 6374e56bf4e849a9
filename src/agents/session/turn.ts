import type { ThreadEvent } from '../../model/events.ts';
import type { Reducer } from '../../model/reducer.ts';
import type { Cost, Entry } from '../../model/thread.ts';
import type { Connection } from '../acp/connection.ts';

const QUIET_MS = 15_000;
const MAX_ERROR = 64 * 1024;

/** What is known about the running turn. */
export class Turn {
  readonly stopped = new AbortController();
  readonly began = Date.now();
  readonly finished = Promise.withResolvers<void>();
  /** The prompt is with the agent. */
  sent = false;
  /** What the agent said after its dialect saw the turn fail. */
  errorText?: string;
  /** One of its calls, or of its subagents', was running when they were cancelled. */
  cutCallShort = false;
  quietSince: number | null = null;

  private killTimer?: NodeJS.Timeout;
  private lastHeard = Date.now();
  private quietTimer?: NodeJS.Timeout;
  /** Not known of a replayed session until its first total comes, which includes the history. */
  private readonly costBefore?: number;

  constructor(
    readonly at: number,
    private readonly reducer: Reducer,
    private readonly onQuietChange: () => void,
  ) {
    const { meta, entries } = reducer.thread;
    const isReplayed = meta.sessionId && entries.find((entry) => entry.kind === 'user')?.time === 0;
    this.costBefore = meta.cost?.amount ?? (isReplayed ? undefined : 0);
  }

  get text(): string {
    const said = (entry: Entry): string[] =>
      entry.kind === 'message' && entry.parent === undefined ? [entry.text] : [];
    return this.reducer.thread.entries.slice(this.at).flatMap(said).join('\n\n');
  }

  get cost(): Cost | undefined {
    const { cost } = this.reducer.thread.meta;
    if (this.costBefore === undefined) return undefined;
    return cost && cost.amount > this.costBefore ? { ...cost, amount: cost.amount - this.costBefore } : undefined;
  }

  /** True if the event is part of an error report, and so no part of the reply. */
  absorbs(event: ThreadEvent): boolean {
    if (event.type === 'failing') this.errorText ??= '';
    if (this.errorText === undefined || event.type !== 'chunk' || event.content.type !== 'text') return false;
    if (this.errorText.length < MAX_ERROR) this.errorText += event.content.text;
    return true;
  }

  heard(): void {
    this.lastHeard = Date.now();
    this.quietTimer ??= setTimeout(() => this.checkQuiet(), QUIET_MS);
    if (this.quietSince === null) return;
    this.quietSince = null;
    this.onQuietChange();
  }

  /** An agent that does not comply in time is killed. A second Stop does not wait, unless others would pay for that. */
  stop(connection: Connection | undefined, chat: string, patienceMs: number): void {
    this.stopped.abort();
    if (!this.sent || !connection) return;
    const kill = (): void => {
      const what = `ignored Stop in "${chat}", so Parley ended the process that it shared with this chat`;
      void connection.end({ ...connection.crash(what, ''), cause: 'timeout' });
    };
    if (this.killTimer && connection.inUse.size <= 1) kill();
    this.killTimer ??= setTimeout(kill, patienceMs);
  }

  /** Marks its unfinished calls as cancelled. Subagents and background commands report their own ends. */
  cancelCalls(): void {
    this.reducer.cancelUnfinished((entry, at) => {
      if (at < this.at) return true;
      this.cutCallShort ||= entry.kind === 'tool' && entry.status === 'running';
      return outlivesStop(entry);
    });
  }

  end(): void {
    clearTimeout(this.quietTimer);
    clearTimeout(this.killTimer);
    this.finished.resolve();
  }

  private checkQuiet(): void {
    const left = this.lastHeard + QUIET_MS - Date.now();
    this.quietTimer = left > 0 ? setTimeout(() => this.checkQuiet(), left) : undefined;
    if (left > 0) return;
    this.quietSince = this.lastHeard;
    this.onQuietChange();
  }
}

function outlivesStop(entry: Entry): boolean {
  return (
    entry.kind === 'subagent' || entry.parent !== undefined || (entry.kind === 'tool' && entry.background === true)
  );
}
