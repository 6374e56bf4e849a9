import { EventEmitter } from 'node:events';
import { RequestQueue } from '../model/request-queue.ts';
import type { Lease, Pool } from './acp/pool.ts';
import type { SessionHost, Traffic } from './host.ts';
import type { Launch } from './launch.ts';
import { Session } from './session/session.ts';
import type { Runtime, SessionHook, SessionSetup } from './session/setup.ts';

/** Every session of this window, and what they share. */
export class Sessions extends EventEmitter<{ opened: [Session]; traffic: [Traffic] }> implements Runtime {
  readonly requests = new RequestQueue();
  readonly hooks: SessionHook[] = [];
  private readonly byId = new Map<string, Session>();
  private pool?: Promise<Pool>;

  constructor(readonly host: SessionHost) {
    super();
    this.setMaxListeners(0);
    this.requests.onChange(({ asker }) => this.byId.get(asker.id)?.emit('state'));
  }

  /** Starts nothing: the agent is launched by `start` or the first prompt. */
  open(setup: SessionSetup): Session {
    const session = new Session(setup, this);
    this.byId.set(session.id, session);
    session.once('closed', () => this.byId.get(session.id) === session && this.byId.delete(session.id));
    this.emit('opened', session);
    return session;
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  find(id: string): Session | undefined {
    return this.byId.get(id);
  }

  /** A process without a session, as for sign-in. Release it when done. */
  async acquire(launch: Launch, ownProcess?: boolean): Promise<Lease> {
    // The SDK and its schemas take longer to load than all the rest, so they wait until an agent starts.
    this.pool ??= import('./acp/pool.ts').then(
      ({ Pool }) => new Pool(this.host.log, this.host.version, (traffic) => this.emit('traffic', traffic)),
    );
    return (await this.pool).acquire(launch, ownProcess);
  }

  /** Ends every process at once, without waiting for agents to agree. */
  async dispose(): Promise<void> {
    const closing = this.all().map((session) => session.close());
    await (await this.pool)?.endAll();
    await Promise.all(closing);
  }
}
