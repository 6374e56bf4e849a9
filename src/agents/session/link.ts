import type { McpServer } from '@agentclientprotocol/sdk';
import { FailureError, failureOf, type Failure } from '../../model/failure.ts';
import type { Reducer } from '../../model/reducer.ts';
import type { Conversation } from '../acp/conversation.ts';
import type { Lease } from '../acp/pool.ts';
import type { Traffic } from '../host.ts';
import type { Launch } from '../launch.ts';
import type { Peer } from '../peer.ts';
import { configure, valuesOf } from './configure.ts';
import type { SessionSetup } from './setup.ts';

export interface LinkOwner {
  setup: SessionSetup;
  reducer: Reducer;
  peer: Peer;
  prepare(): Promise<Launch>;
  acquire(launch: Launch): Promise<Lease>;
  mcpServers(): Promise<McpServer[]>;
  stage(label: string): void;
  warn(text: string): void;
  traffic(traffic: Traffic): void;
}

/** A session's hold on a process and on a conversation in it, from launch to close. It is used once. */
export class Link {
  /** Set once it is open and configured. */
  conversation?: Conversation;
  launch?: Launch;
  readonly opened: Promise<Conversation>;

  private readonly closed = Promise.withResolvers<never>();
  private isClosed = false;
  private lease?: Lease;
  private opening?: Conversation;
  private readonly onLost = (failure: Failure): void => {
    // Until it is open, the step that is under way reports the loss.
    if (this.conversation) this.owner.peer.lost(failure);
  };
  private readonly onTraffic = (traffic: Traffic): void => this.owner.traffic(traffic);

  constructor(
    private readonly owner: LinkOwner,
    private readonly startMs: number,
  ) {
    this.opened = this.until(this.open());
  }

  /** Gives up on `work` if the link closes first. */
  until<Result>(work: Promise<Result>): Promise<Result> {
    return Promise.race([this.closed.promise, work]);
  }

  /** Whoever waits on the link is told `reason`. With `retire`, the next link gets a new process. */
  async close(reason: Failure, retire = false): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.closed.reject(new FailureError(reason));
    this.lease?.connection.off('lost', this.onLost);
    if (retire) this.lease?.retire();
    await this.opening?.close(new FailureError(reason));
    this.lease?.connection.off('traffic', this.onTraffic);
    await this.lease?.release();
  }

  private async open(): Promise<Conversation> {
    const { owner } = this;
    const { setup, reducer } = owner;
    owner.stage('Preparing');
    // Consent dialogs come up here, so the clock starts afterwards.
    const launch = (this.launch = await this.until(owner.prepare()));
    owner.stage(`Starting ${launch.name}`);
    const lease = (this.lease = await this.acquire(launch));
    if (this.isClosed) return lease.release().then(() => this.closed.promise);
    const { connection } = lease;
    connection.on('lost', this.onLost).on('traffic', this.onTraffic);

    const handshake = await this.inTime(connection.ready, 'answer');
    if (setup.cwdReady) await this.until(setup.cwdReady);
    const extra = launch.lock ? [] : [...(setup.mcpServers ?? []), ...(await owner.mcpServers())];
    const { servers, leftOut } = await this.until(launch.mcpServers(handshake.agentCapabilities ?? {}, extra));
    const workplace = { cwd: setup.cwd, additionalDirectories: setup.folders ?? [], mcpServers: servers };
    const conversation = (this.opening = lease.converse(handshake, workplace, owner.peer));

    const { sessionId, options } = reducer.thread.meta;
    if (sessionId && conversation.canReopen) {
      owner.stage('Resuming the session');
      await this.inTime(this.reopen(conversation, sessionId), 'resume the session');
    } else {
      if (sessionId) reducer.setMeta({ sessionId: null, picked: valuesOf(options) });
      if (reducer.thread.meta.reportedCost) reducer.setMeta({ reportedCost: null });
      owner.stage('Opening a session');
      await this.inTime(conversation.create(), 'open a session');
    }

    const warnings = await this.inTime(configure(conversation, setup, reducer.thread.meta), 'take its options').catch(
      (error: unknown) => {
        // Select Model needs the list, even though the session did not open.
        const models = conversation.options.filter(({ category }) => category === 'model');
        if (reducer.thread.meta.options.length === 0) reducer.setMeta({ options: models });
        throw error;
      },
    );
    // An agent may name an untitled session with a second model call, outside the lock.
    if (launch.lock) await this.inTime(conversation.rename(setup.title ?? 'Review'), 'take a title');
    // A step whose failure is only a warning may have been the one to see the process die.
    if (!connection.alive) throw new FailureError(await connection.lost);
    conversation.finishConfiguring();
    for (const warning of [...leftOut, ...warnings]) owner.warn(warning);
    return (this.conversation = conversation);
  }

  /** A process knows a session once. While another link has it there, or is still closing it, this needs a new one. */
  private async acquire(launch: Launch): Promise<Lease> {
    const lease = await this.owner.acquire(launch);
    if (!lease.connection.inUse.has(this.owner.reducer.thread.meta.sessionId ?? '')) return lease;
    lease.retire();
    void lease.release();
    return this.owner.acquire(launch);
  }

  private async reopen(conversation: Conversation, sessionId: string): Promise<void> {
    try {
      await conversation.reopen(sessionId, this.owner.reducer.thread.entries.length === 0);
      this.owner.reducer.cancelUnfinished();
    } catch (error) {
      const { cause, title, detail } = failureOf(error);
      if (cause !== 'other' && cause !== 'session-lost') throw error;
      throw new FailureError({
        cause: 'session-lost',
        title: `${conversation.launch.name} could not resume this chat.`,
        advice: 'You can go on in a new session, which is given the transcript.',
        detail: detail ?? title,
        remedies: ['newSession', 'retry', 'showLog'],
      });
    }
  }

  private async inTime<Result>(work: Promise<Result>, what: string): Promise<Result> {
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => {
      const silent = this.lease?.connection.crash(`did not ${what} within ${this.startMs / 1000} s`);
      const advice = 'Check that the command starts an ACP agent. If it is only slow, raise "parley.timeouts.start".';
      if (silent) late.reject(new FailureError({ ...silent, cause: 'timeout', advice }));
    }, this.startMs);
    try {
      return await this.until(Promise.race([work, late.promise]));
    } finally {
      clearTimeout(timer);
    }
  }
}
