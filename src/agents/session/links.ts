import { failureOf, type Failure } from '../../model/failure.ts';
import type { ChatState } from '../../model/messages.ts';
import type { Conversation } from '../acp/conversation.ts';
import type { Timeouts } from '../host.ts';
import { Link, type LinkOwner } from './link.ts';

export interface LinksOwner extends Omit<LinkOwner, 'stage'> {
  timeouts(): Timeouts;
  isIdle(): boolean;
  stageChanged(): void;
  /** Must lead to `take`. */
  suspend(reason?: Failure, retire?: boolean): Promise<void>;
}

/** A session's links, one after another: it opens one when it is needed, and has it closed when it is not. */
export class Links {
  current?: Link;
  /** How far the current one is with opening. */
  stage: ChatState['stage'] = null;

  private idleTimer?: NodeJS.Timeout;
  private stale = false;
  private readonly warned = new Set<string>();

  constructor(private readonly owner: LinksOwner) {}

  async open(): Promise<Conversation> {
    const link = (this.current ??= this.newLink());
    try {
      return await link.opened;
    } catch (error) {
      if (this.current === link) void this.owner.suspend(failureOf(error), true);
      throw error;
    } finally {
      if (this.current === link) this.setStage(null);
    }
  }

  /** Hands over the current link, to be closed. */
  take(): Link | undefined {
    const { current } = this;
    clearTimeout(this.idleTimer);
    this.current = this.idleTimer = undefined;
    this.stale = false;
    this.setStage(null);
    return current;
  }

  /** Has the current link closed as soon as it is idle. */
  async markStale(): Promise<void> {
    this.stale = this.current !== undefined;
    this.startIdleClock();
    await this.rest();
  }

  startIdleClock(): void {
    clearTimeout(this.idleTimer);
    const ms = this.stale ? 0 : this.owner.timeouts().idleMs;
    this.idleTimer = this.current && setTimeout(() => void this.rest(), ms).unref();
  }

  /** Cheap enough for every chunk. */
  windIdleClock(): void {
    this.idleTimer?.refresh();
  }

  private async rest(): Promise<void> {
    const { reducer } = this.owner;
    // A conversation that cannot be reopened would come back without its memory, so it stays.
    const comesBack = this.current?.conversation?.canReopen || !reducer.thread.meta.sessionId;
    if (this.owner.isIdle() && !reducer.busy && comesBack) await this.owner.suspend();
  }

  private newLink(): Link {
    const { owner } = this;
    const stage = (label: string): void => this.setStage({ label, since: Date.now() });
    const warn = (text: string): void => {
      if (!this.warned.has(text)) owner.warn(text);
      this.warned.add(text);
    };
    return new Link({ ...owner, stage, warn }, owner.timeouts().startMs);
  }

  private setStage(stage: ChatState['stage']): void {
    if (stage === this.stage) return;
    this.stage = stage;
    this.owner.stageChanged();
  }
}
