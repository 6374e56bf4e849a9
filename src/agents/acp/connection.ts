import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { methods, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import type * as acp from '@agentclientprotocol/sdk';
import { FailureError, messageOf, type Failure } from '../../model/failure.ts';
import { LIMITS } from '../../model/limits.ts';
import { mask } from '../../model/mask.ts';
import type { Answer, Question } from '../../model/requests.ts';
import type { AgentError } from '../dialects/dialect.ts';
import type { Log, Traffic } from '../host.ts';
import type { Launch } from '../launch.ts';
import { startChild, type Child, type Exit } from '../processes/child.ts';
import { readLines } from '../processes/lines.ts';
import { capabilitiesFor, clientApp, type Route } from './client-app.ts';
import { Stderr } from './stderr.ts';
import { openWire } from './wire.ts';

const STDERR_LINE = 1024 * 1024;

export interface SessionRoute extends Route {
  update(update: acp.SessionUpdate): void;
}

interface Events {
  traffic: [Traffic];
  lost: [Failure];
}

/** One agent process, and the routing of its messages to the sessions that share it. */
export class Connection extends EventEmitter<Events> {
  /** The handshake. Rejects with a `FailureError`. */
  readonly ready: Promise<acp.InitializeResponse>;
  /** Settles when the process is gone, with the reason. */
  readonly lost: Promise<Failure>;
  /** Answers questions that belong to no session, as during sign-in. */
  onQuestion?: (question: Question, signal: AbortSignal) => Promise<Answer>;

  /** The sessions that are open in the agent, or not quite closed. */
  readonly inUse = new Set<string>();

  private readonly child: Child;
  private readonly sdk: acp.ClientConnection;
  private readonly routes = new Map<string, SessionRoute>();
  /** Updates can come before the reply that names their session. */
  private early: acp.SessionNotification[] = [];
  private earlySize = 0;
  private readonly stderr: Stderr;
  private endedBecause?: Failure;

  constructor(
    readonly launch: Launch,
    private readonly log: Log,
    version: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.note(`starting ${[launch.command, ...launch.args].join(' ')}`);
    this.child = startChild(launch.command, launch.args, { cwd: launch.cwd, env: launch.env });
    this.stderr = new Stderr(launch.secrets, (line) => this.note(line));
    const heard = (line = '(a very long line)'): void => this.stderr.add(line);
    readLines(this.child.stderr, STDERR_LINE, heard, heard);

    const wire = openWire(this.child, {
      line: (direction, line) =>
        this.emit('traffic', { agent: launch.agent, direction, line, secrets: launch.secrets }),
      update: (notification) => {
        try {
          this.deliver(notification);
        } catch (error) {
          this.note(`an update was dropped: ${messageOf(error)}`);
        }
      },
      noise: heard,
      pastLimit: (what) => void this.end(this.crash(`${what}, so Parley stopped it`)),
    });
    this.sdk = clientApp(launch, {
      update: (notification) => this.deliver(notification),
      route: (id) => this.routes.get(id) ?? unknownSession(id),
      question: async (question, signal) => (await this.onQuestion?.(question, signal)) ?? null,
      authChanged: ({ state, accounts }) =>
        this.note(`sign-in: ${[state, accounts?.find(({ active }) => active)?.label].filter(Boolean).join(', ')}`),
    }).connect(wire);

    // The SDK closes once it has handed over the last message, so nothing that the agent said is lost.
    this.lost = this.sdk.closed.then(async () => {
      // The wire may have paused it, and a pipe that is never read to its end is never closed.
      this.child.stdout.removeAllListeners('data').resume();
      const failure = this.explainExit(await this.child.end());
      this.note(failure.title);
      this.emit('lost', failure);
      return failure;
    });
    this.ready = this.initialize(version);
    this.ready.catch(() => this.end());
  }

  get alive(): boolean {
    return !this.sdk.signal.aborted && !this.endedBecause;
  }

  /** Calls the agent. Whatever goes wrong comes back as a `FailureError` in the dialect's words. */
  async call<Result>(send: (agent: acp.ClientContext) => Promise<Result>): Promise<Result> {
    try {
      return await send(this.sdk.agent);
    } catch (error) {
      if (!(error instanceof RequestError)) throw this.sdk.signal.aborted ? new FailureError(await this.lost) : error;
      throw new FailureError(this.explain(error));
    }
  }

  explain(error: AgentError): Failure {
    return this.masked(this.launch.explain(error));
  }

  attach(sessionId: string, route: SessionRoute): void {
    this.routes.set(sessionId, route);
    const { early } = this;
    this.early = [];
    this.earlySize = 0;
    for (const notification of early) this.deliver(notification);
  }

  detach(sessionId: string): void {
    this.routes.delete(sessionId);
  }

  /** Ends the process. Sessions that still use it are told `reason`. */
  async end(reason: Failure = this.crash('was closed')): Promise<void> {
    this.endedBecause ??= reason;
    this.sdk.close();
    await this.lost;
  }

  crash(what: string, detail = this.stderr.tail): Failure {
    return this.masked({
      cause: 'crash',
      title: `${this.launch.name} ${what}.`,
      advice: 'Your chat is kept. Try Again restarts the agent.',
      detail: detail || undefined,
      remedies: ['retry', 'showLog'],
    });
  }

  private async initialize(version: string): Promise<acp.InitializeResponse> {
    // Whoever started the process has yet to listen to its traffic.
    await setImmediate();
    const response = await this.call((agent) =>
      agent.request(methods.agent.initialize, {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: capabilitiesFor(this.launch),
        clientInfo: { name: 'parley', title: 'Parley', version },
      }),
    );
    if (response?.protocolVersion === PROTOCOL_VERSION) return response;
    throw new FailureError({
      cause: 'outdated',
      title: `${this.launch.name} speaks version ${response?.protocolVersion} of the Agent Client Protocol.`,
      advice: `Parley speaks version ${PROTOCOL_VERSION}. Use a release of the agent that does too.`,
      remedies: ['selectAgent', 'showLog'],
    });
  }

  private deliver(notification: acp.SessionNotification): void {
    const route = this.routes.get(notification.sessionId);
    if (route) return route.update(notification.update);
    const size = JSON.stringify(notification).length;
    // So much is not early, but for a session that will never be named.
    if (this.earlySize + size > LIMITS.message) [this.early, this.earlySize] = [[], 0];
    this.early.push(notification);
    this.earlySize += size;
  }

  private explainExit({ code, signal, error }: Exit): Failure {
    if (this.endedBecause) return this.endedBecause;
    if (error) return this.crash('could not be started', error);
    return this.crash(signal ? `was ended by ${signal}` : `exited with code ${code}`);
  }

  private note(text: string): void {
    this.log.info(`[${this.launch.agent}] ${mask(text, this.launch.secrets)}`);
  }

  private masked(failure: Failure): Failure {
    const { secrets } = this.launch;
    return { ...failure, title: mask(failure.title, secrets), detail: failure.detail && mask(failure.detail, secrets) };
  }
}

function unknownSession(id: string): never {
  throw RequestError.invalidParams(undefined, `there is no session ${id}`);
}
