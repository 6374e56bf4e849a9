// Starts an agent for a short errand of Parley's own, such as signing in, away from any repository's config.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { methods, type AuthStatusResponse, type InitializeResponse } from '@agentclientprotocol/sdk';
import type { Connection } from '../acp/connection.ts';
import type { Launch, Launcher, Place } from '../launch.ts';
import type { Sessions } from '../sessions.ts';
import type { LauncherHost } from './host.ts';

export interface Errand {
  launcher: Launcher & { host: LauncherHost };
  sessions: Sessions;
}

export async function neutralPlace(host: LauncherHost): Promise<Place> {
  const cwd = path.join(host.storage, 'empty');
  await mkdir(cwd, { recursive: true });
  return { cwd, origin: host.folders()[0] };
}

export async function signInLaunch({ launcher }: Errand, agent: string): Promise<Launch> {
  return launcher.prepare(agent, { ...(await neutralPlace(launcher.host)), signingIn: true });
}

/** The process ends when `work` does or `signal` aborts, whatever the agent is waiting for. */
export async function visit<Result>(
  { sessions }: Errand,
  launch: Launch,
  signal: AbortSignal,
  work: (connection: Connection, handshake: InitializeResponse) => Promise<Result>,
): Promise<Result> {
  const lease = await sessions.acquire(launch, true);
  const { connection } = lease;
  const stop = (): void => void connection.end(connection.crash('did not answer'));
  signal.addEventListener('abort', stop);
  try {
    signal.throwIfAborted();
    return await work(connection, await connection.ready);
  } finally {
    signal.removeEventListener('abort', stop);
    await lease.release();
  }
}

/** Undefined where the agent does not say. */
export async function authStatus(
  connection: Connection,
  handshake: InitializeResponse,
): Promise<AuthStatusResponse | undefined> {
  if (!handshake.agentCapabilities?.auth?.status) return undefined;
  return connection.call((agent) => agent.request(methods.agent.auth.status, {})).catch(() => undefined);
}
