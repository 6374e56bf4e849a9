import type { ThreadEvent } from '../../model/events.ts';
import type { Cost, Entry, Thread } from '../../model/thread.ts';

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
  quietSince: number | null = null;
  /** Set once Stop has been asked for: kills the agent if it does not comply. */
  killTimer?: NodeJS.Timeout;

  private lastHeard = Date.now();
  private quietTimer?: NodeJS.Timeout;
  private readonly costBefore: number;

  constructor(
    readonly at: number,
    private readonly thread: Thread,
    private readonly onQuietChange: () => void,
  ) {
    this.costBefore = thread.meta.cost?.amount ?? 0;
  }

  get text(): string {
    const said = (entry: Entry): string[] =>
      entry.kind === 'message' && entry.parent === undefined ? [entry.text] : [];
    return this.thread.entries.slice(this.at).flatMap(said).join('\n\n');
  }

  get cost(): Cost | undefined {
    const { cost } = this.thread.meta;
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
