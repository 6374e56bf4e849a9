import { setTimeout as delay } from 'node:timers/promises';
import { methods, type AgentCapabilities, type InitializeResponse, type McpServer } from '@agentclientprotocol/sdk';
import type {
  NewSessionRequest,
  PromptRequest,
  PromptResponse,
  SessionUpdate,
  SetSessionConfigOptionRequest,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ThreadEvent } from '../../model/events.ts';
import { FailureError } from '../../model/failure.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Prompt, SessionOption, StopReason, Tokens } from '../../model/thread.ts';
import type { Launch } from '../launch.ts';
import type { Peer } from '../peer.ts';
import type { Connection } from './connection.ts';
import { toBlocks } from './content.ts';
import { fromConfig, fromOffered, MODE_OPTION, MODEL_OPTION, withMode, withOthers } from './options.ts';
import { Terminals } from './terminals.ts';
import { fromUpdate } from './updates.ts';

const { session } = methods.agent;
const PATIENCE_MS = 2000;
const ABOUT_THE_SESSION = new Set<ThreadEvent['type']>(['options', 'mode', 'commands', 'title', 'usage']);

const PromptReply = z.object({
  stopReason: z.enum(['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled']).catch('end_turn'),
  usage: z
    .object({ inputTokens: z.number(), outputTokens: z.number(), totalTokens: z.number() })
    .optional()
    .catch(undefined),
});
const Steering = z.object({ steering: z.object({ supported: z.literal(true) }) });

export interface Workplace {
  cwd: string;
  additionalDirectories: string[];
  mcpServers: McpServer[];
}

/** One session on the agent's side, spoken in ACP v1. */
export class Conversation {
  id = '';
  options: SessionOption[] = [];
  readonly capabilities: AgentCapabilities;

  private readonly terminals: Terminals;
  private readonly routed: string[] = [];
  /** After a load and until the first prompt, what the agent sends is history. */
  private replay: 'none' | 'keep' | 'drop' = 'none';
  private updates = 0;
  private configured = false;
  private closedBecause?: Error;
  /** Fails the prompt that is under way. */
  private abandon?: (reason: Error) => void;

  constructor(
    readonly connection: Connection,
    readonly launch: Launch,
    readonly handshake: InitializeResponse,
    private readonly workplace: Workplace,
    private readonly peer: Peer,
  ) {
    this.capabilities = handshake.agentCapabilities ?? {};
    this.terminals = new Terminals(workplace.cwd, launch.env);
  }

  get canSteer(): boolean {
    return Steering.safeParse(this.handshake._meta).success;
  }

  get canReopen(): boolean {
    return Boolean(this.capabilities.loadSession || this.capabilities.sessionCapabilities?.resume);
  }

  async create(): Promise<void> {
    const params = this.params();
    const response = await this.connection.call((agent) => agent.request(session.new, params));
    if (typeof response?.sessionId !== 'string') throw new Error(`${this.launch.name} opened a session with no id.`);
    this.id = response.sessionId;
    // It was given up while the agent opened it, on a process that others may keep alive.
    if (this.closedBecause) return this.close(this.closedBecause);
    this.options = fromOffered(response);
    this.route(this.id, '', 0);
  }

  /** Resuming is quicker than loading, which is worth its replay only when Parley has no transcript. */
  async reopen(sessionId: string, wantHistory: boolean): Promise<void> {
    const { loadSession, sessionCapabilities } = this.capabilities;
    const load = loadSession && (wantHistory || !sessionCapabilities?.resume);
    this.id = sessionId;
    this.replay = wantHistory ? 'keep' : 'drop';
    this.route(sessionId, '', 0);
    const params = { ...this.params(), sessionId };
    const response = await this.connection.call((agent) =>
      load ? agent.request(session.load, params) : agent.request(session.resume, params),
    );
    this.options = fromOffered(response ?? {});
    if (load) await this.drainReplay();
    // A resume replays nothing. What comes before the first prompt, such as a scheduled task's work, is new.
    else this.replay = 'none';
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    const sessionId = this.id;
    const { connection } = this;
    let options: SessionOption[] | undefined;
    if (id === MODE_OPTION)
      await connection.call((agent) => agent.request(session.setMode, { sessionId, modeId: String(value) }));
    else if (id === MODEL_OPTION)
      await connection.call((agent) => agent.request('session/set_model', { sessionId, modelId: value }));
    else {
      const params: SetSessionConfigOptionRequest = {
        sessionId,
        configId: id,
        ...(typeof value === 'boolean' ? ({ type: 'boolean', value } as const) : { value }),
      };
      const reply = await connection.call((agent) => agent.request(session.setConfigOption, params));
      options = reply?.configOptions && fromConfig(reply.configOptions);
    }
    options ??= this.options.map((option) => (option.id === id ? { ...option, value } : option));
    this.emit({ type: 'options', options }, '');
  }

  /** Until now the options were the agent's defaults, which the chat must not take for the user's. */
  finishConfiguring(): void {
    this.configured = true;
    this.emit({ type: 'options', options: this.options }, '');
  }

  async prompt(prompt: Prompt): Promise<{ stop: StopReason; tokens?: Tokens }> {
    this.replay = 'none';
    const params = this.promptParams(prompt);
    const reply = await new Promise<PromptResponse>((resolve, reject) => {
      this.abandon = reject;
      this.connection.call((agent) => agent.request(session.prompt, params)).then(resolve, reject);
    }).finally(() => (this.abandon = undefined));
    const { stopReason, usage } = PromptReply.parse({ ...reply });
    const tokens = usage && { input: usage.inputTokens, output: usage.outputTokens, total: usage.totalTokens };
    return { stop: stopReason, tokens };
  }

  /** False if the turn was already over, so that the message has yet to be sent. */
  async steer(prompt: Prompt): Promise<boolean> {
    const params = { ...this.promptParams(prompt), _meta: { steering: { idleBehavior: 'promptRequired' } } };
    const reply = await this.connection.call((agent) =>
      agent.request<{ outcome?: string } | null>('_session/steering', params),
    );
    return reply?.outcome === 'injected' || reply?.outcome === 'startedNewTurn';
  }

  cancel(sessionId = this.id): void {
    // It fails only if the process is gone, which ends the turn too.
    this.connection.call((agent) => agent.notify(session.cancel, { sessionId })).catch(() => {});
  }

  async rename(title: string): Promise<void> {
    if (!this.capabilities.sessionCapabilities?.title) return;
    await this.connection.call((agent) => agent.request(session.setTitle, { sessionId: this.id, title }));
  }

  async close(reason: Error): Promise<void> {
    this.closedBecause = reason;
    // Other chats may keep the process alive, where the turn would go on unseen.
    if (this.abandon) this.cancel();
    this.abandon?.(reason);
    for (const id of this.routed.splice(0)) this.connection.detach(id);
    const closing =
      this.id && this.connection.alive && this.capabilities.sessionCapabilities?.close
        ? this.briefly((agent) => agent.request(session.close, { sessionId: this.id }))
        : undefined;
    await Promise.all([closing, this.terminals.releaseAll()]);
    this.connection.inUse.delete(this.id);
  }

  private params(): NewSessionRequest {
    const { cwd, mcpServers, additionalDirectories } = this.workplace;
    const more = this.capabilities.sessionCapabilities?.additionalDirectories && additionalDirectories.length > 0;
    return {
      cwd,
      mcpServers,
      additionalDirectories: more ? additionalDirectories : undefined,
      _meta: this.launch.sessionMeta,
    };
  }

  private promptParams(prompt: Prompt): PromptRequest {
    const takes = this.capabilities.promptCapabilities ?? {};
    const blocks = toBlocks(prompt, takes, this.launch.dialect.takesContextAsText);
    const untaken = blocks.find(({ type }) => (type === 'image' || type === 'audio') && !takes[type]);
    if (untaken) throw notSent(`${this.launch.name} takes no ${untaken.type} attachment`, 'Send it without.');
    // An agent on the SDK would drop the connection, and with it every chat on its process.
    if (Buffer.byteLength(JSON.stringify(blocks)) > LIMITS.message)
      throw notSent('Text and attachments come to over 32 MiB', 'Send it with fewer of them.');
    return { sessionId: this.id, prompt: blocks };
  }

  /** Some agents go on replaying after they answer. The replay is over once a round trip passes with none of it. */
  private async drainReplay(): Promise<void> {
    let seen: number;
    do {
      seen = this.updates;
      await this.briefly((agent) => agent.request('_parley/ping', {}));
    } while (seen !== this.updates && this.connection.alive);
  }

  private route(sessionId: string, source: string, depth: number): void {
    this.routed.push(sessionId);
    if (depth === 0) this.connection.inUse.add(sessionId);
    const update = (received: SessionUpdate): void => {
      this.updates++;
      for (const event of fromUpdate(received, depth > 0, this.launch.dialect)) {
        this.emit(event, source);
        if (event.type === 'subagent' && depth < LIMITS.subagentDepth && !this.routed.includes(event.id)) {
          this.route(event.id, event.id, depth + 1);
        }
      }
    };
    this.connection.attach(sessionId, { peer: this.peer, source, terminals: this.terminals, update });
  }

  private emit(event: ThreadEvent, source: string): void {
    if (this.replay === 'drop' && !ABOUT_THE_SESSION.has(event.type)) return;
    // Outside a replay, a user's message is an echo of what the thread already has.
    if (this.replay === 'none' && event.type === 'chunk' && event.role === 'user') return;
    if (!source && (event.type === 'options' || event.type === 'mode')) {
      this.options =
        event.type === 'options' ? withOthers(event.options, this.options) : withMode(this.options, event.value);
      if (this.configured) this.peer.event({ type: 'options', options: this.options }, source);
      return;
    }
    this.peer.event(event, source);
    if (event.type !== 'tool' || !event.terminalId) return;
    this.terminals
      .find(event.terminalId)
      ?.showIn((update) => this.peer.event({ type: 'tool', id: event.id, ...update }, source));
  }

  /** For a call whose answer does not matter. */
  private async briefly(send: Parameters<Connection['call']>[0]): Promise<void> {
    await Promise.race([this.connection.call(send).catch(() => {}), delay(PATIENCE_MS, undefined, { ref: false })]);
  }
}

function notSent(reason: string, advice: string): FailureError {
  return new FailureError({ cause: 'refused', title: `${reason}, so the message was not sent.`, advice, remedies: [] });
}
