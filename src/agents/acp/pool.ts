import type { InitializeResponse } from '@agentclientprotocol/sdk';
import type { Log, Traffic } from '../host.ts';
import type { Launch } from '../launch.ts';
import type { Peer } from '../peer.ts';
import { Connection } from './connection.ts';
import { Conversation, type Workplace } from './conversation.ts';

export interface Lease {
  connection: Connection;
  converse(handshake: InitializeResponse, workplace: Workplace, peer: Peer): Conversation;
  /** The process ends with its last lease. */
  release(): Promise<void>;
  /** Keeps later sessions off this process, as when its credentials have gone stale. */
  retire(): void;
}

/** Shares a process among the sessions that would start exactly the same one. */
export class Pool {
  private readonly shared = new Map<string, Connection>();
  private readonly leases = new Map<Connection, number>();

  constructor(
    private readonly log: Log,
    private readonly version: string,
    private readonly onTraffic: (traffic: Traffic) => void,
  ) {}

  acquire(launch: Launch, ownProcess = false): Lease {
    const { agent, command, args, cwd, env } = launch;
    const key = JSON.stringify([
      agent,
      command,
      args,
      cwd,
      Object.keys(env)
        .sort()
        .map((name) => [name, env[name]]),
    ]);
    const shareable = !ownProcess && !launch.lock;
    const existing = shareable ? this.shared.get(key) : undefined;
    const connection = existing?.alive ? existing : this.start(launch);
    if (shareable) this.shared.set(key, connection);
    this.leases.set(connection, (this.leases.get(connection) ?? 0) + 1);

    const retire = (): void => {
      if (this.shared.get(key) === connection) this.shared.delete(key);
    };
    let released = false;
    const release = async (): Promise<void> => {
      if (released) return;
      released = true;
      const left = (this.leases.get(connection) ?? 1) - 1;
      this.leases.set(connection, left);
      if (left > 0) return;
      retire();
      await connection.end();
      this.leases.delete(connection);
    };
    return { connection, release, retire, converse: (...rest) => new Conversation(connection, launch, ...rest) };
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.leases.keys()].map((connection) => connection.end()));
  }

  private start(launch: Launch): Connection {
    return new Connection(launch, this.log, this.version).on('traffic', this.onTraffic);
  }
}
