import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { ThreadEvent } from '../../model/events.ts';
import { FailureError, isDeath, type Failure } from '../../model/failure.ts';
import type { ChatState, ChatStatus } from '../../model/messages.ts';
import type { Patch } from '../../model/patch.ts';
import { Reducer } from '../../model/reducer.ts';
import { emptyThread, type NoticeEntry, type Prompt, type Thread } from '../../model/thread.ts';
import type { Conversation } from '../acp/conversation.ts';
import type { Timeouts, Traffic } from '../host.ts';
import type { Launch } from '../launch.ts';
import type { Peer } from '../peer.ts';
import { valuesOf } from './configure.ts';
import { FileService } from './file-service.ts';
import { Gate } from './gate.ts';
import { Links, type LinksOwner } from './links.ts';
import { runTurn } from './run-turn.ts';
import type { Runtime, SessionSetup, TurnResult } from './setup.ts';
import { FULL, ThreadSize } from './thread-size.ts';
import { Turn } from './turn.ts';

const CLOSED: Failure = { cause: 'refused', title: 'The session was closed.', remedies: ['retry'] };
const CANCELLED: Failure = { cause: 'refused', title: 'The start was cancelled.', remedies: ['retry'] };
const TITLE_LENGTH = 60;

interface Events {
  patch: [Patch];
  /** What the agent said, before it became patches. `source` is a subagent's id, or empty. */
  event: [event: ThreadEvent, source: string];
  /** Its status, stage or quietness changed. */
  state: [];
  turnEnded: [TurnResult];
  /** Stop was asked for, in a turn or not. */
  stopping: [];
  /** The last tool call or subagent that outlived its turn has finished. */
  backgroundEnded: [];
  /** Everything on the process that it uses, which is all its own only with `ownProcess`. */
  traffic: [Traffic];
  closed: [];
}

/** A conversation with an agent. It outlives processes: whenever it needs one, it starts it and resumes. */
export class Session extends EventEmitter<Events> {
  readonly id: string;
  readonly agent: string;
  readonly roots: [cwd: string, ...others: string[]];
  readonly thread: Thread;
  /** Also the way for Parley itself to add to the thread. */
  readonly reducer: Reducer;
  closed = false;

  private readonly gate: Gate;
  private readonly files: FileService;
  private readonly size: ThreadSize;
  private readonly links: Links;
  private turn?: Turn;

  constructor(
    readonly setup: SessionSetup,
    private readonly runtime: Runtime,
  ) {
    super();
    this.setMaxListeners(0);
    this.id = setup.id ?? randomUUID();
    this.agent = setup.agent;
    this.roots = [setup.cwd, ...(setup.folders ?? [])];
    this.thread = setup.thread ?? emptyThread(setup.agent, setup.cwd);
    this.reducer = new Reducer(this.thread, (patch) => this.emit('patch', patch));
    this.size = new ThreadSize(this.thread);
    this.on('patch', (patch) => this.size.note(patch));
    if (setup.title) this.reducer.setMeta({ title: setup.title, renamed: true });
    this.gate = new Gate(this, setup, runtime.host, runtime.requests, this.reducer);
    this.files = new FileService(this.roots, runtime.host.files, this.gate, (event) => this.reducer.reduce(event));
    this.links = new Links(this.linksOwner());
  }

  get agentName(): string {
    return (
      this.launch?.name ?? this.runtime.host.launcher.agents().find(({ id }) => id === this.agent)?.name ?? this.agent
    );
  }

  get title(): string {
    return this.thread.meta.title || 'New chat';
  }

  /** Both are known only while the agent is open. */
  get launch(): Launch | undefined {
    return this.links.current?.launch;
  }

  get conversation(): Conversation | undefined {
    return this.links.current?.conversation;
  }

  get stage(): ChatState['stage'] {
    return this.links.stage;
  }

  get inTurn(): boolean {
    return this.turn !== undefined;
  }

  /** Commands and subagents can outlive their turn. */
  get isWorking(): boolean {
    return this.inTurn || this.reducer.busy;
  }

  get quietSince(): number | null {
    return this.status === 'running' ? (this.turn?.quietSince ?? null) : null;
  }

  get status(): ChatStatus {
    if (this.turn?.stopped.signal.aborted) return 'stopping';
    if (this.runtime.requests.list(this.id).length > 0) return 'waiting';
    if (this.turn) return 'running';
    return this.stage ? 'starting' : 'idle';
  }

  /** Opens the agent's session, unless it is open. Rejects with a `FailureError`. */
  async start(): Promise<Conversation> {
    if (this.closed || this.size.isFull) throw new FailureError(this.closed ? CLOSED : FULL);
    return this.links.open();
  }

  /** Runs one turn. Whatever goes wrong in it is in the result and in the thread; it rejects only during another turn. */
  async prompt(input: Prompt | string): Promise<TurnResult> {
    if (this.turn) throw new Error('The agent is still answering an earlier prompt.');
    const prompt = typeof input === 'string' ? { text: input, attachments: [] } : input;
    const { reducer, gate } = this;
    const title = prompt.text.trim().slice(0, TITLE_LENGTH).replace(/\s+/g, ' ');
    if (!this.thread.meta.title) reducer.setMeta({ title });
    const at = reducer.add({ kind: 'user', ...prompt, time: Date.now() });
    const turn = (this.turn = new Turn(at, reducer, () => this.emit('state')));
    gate.rejected = false;
    this.files.seen.clear();
    this.changed();

    const result = await runTurn(this, turn, prompt, gate, this.runtime.hooks);
    turn.end();
    this.turn = undefined;
    gate.reopen();
    this.changed();
    this.emit('turnEnded', result);
    return result;
  }

  /** Adds a message to the running turn. False if the agent cannot take it, so that it has yet to be sent. */
  async steer(prompt: Prompt): Promise<boolean> {
    const { conversation } = this;
    if (!this.turn?.sent || !conversation?.canSteer || !(await conversation.steer(prompt).catch(() => false)))
      return false;
    this.reducer.add({ kind: 'user', ...prompt, time: Date.now(), steered: true });
    return true;
  }

  /** Ends the turn with its subagents, or the start-up, or else the work that earlier turns left running. */
  async stop(): Promise<void> {
    const { turn, conversation, reducer } = this;
    conversation?.cancel();
    // Cancelling a session spares its subagents in the background.
    for (const id of reducer.stoppableSubagents(turn?.at ?? 0)) conversation?.cancel(id);
    this.gate.close();
    if (!turn) this.gate.reopen();
    turn?.stop(conversation?.connection, this.title, this.timeouts.stopMs);
    turn?.cancelCalls();
    this.emit('stopping');
    // Commands in the background end only with the agent's session. The next prompt resumes it.
    const closing = !turn && reducer.busy ? this.suspend(CANCELLED, true) : undefined;
    if (!conversation) void this.suspend(CANCELLED);
    this.changed();
    await (turn?.finished.promise ?? closing);
  }

  /** Ends the work of the subagent whose entry is `at`. */
  async stopSubagent(at: number): Promise<void> {
    const id = this.reducer.subagentAt(at);
    if (!id) return;
    this.conversation?.cancel(id);
    const isInCall = this.thread.entries.some(
      (entry) => entry.parent === at && entry.kind === 'tool' && entry.status === 'running',
    );
    // Its command ends only with the session, which is closed once nothing else is at work.
    if (isInCall && this.launch?.dialect.commandsOutliveTurn) await this.links.markStale();
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    const conversation = await this.links.current?.opened.catch(() => undefined);
    await conversation?.setOption(id, value);
    const { picked, options } = this.thread.meta;
    const chosen = conversation ? options : options.map((option) => (option.id === id ? { ...option, value } : option));
    this.reducer.setMeta({ picked: { ...picked, [id]: value }, options: chosen });
  }

  /** Leaves the agent's session behind, and with `length` the entries from there on. The next prompt carries the rest. */
  async startOver(length = this.thread.entries.length): Promise<void> {
    await this.stop();
    const closing = this.suspend();
    const { sessionId, options, picked } = this.thread.meta;
    this.reducer.setMeta({ sessionId: null, context: null, picked: sessionId ? valuesOf(options) : picked });
    this.reducer.truncate(length);
    await closing;
  }

  /** After a change of settings: the next prompt starts the agent anew, with them. A running turn finishes first. */
  async dropStaleLaunch(): Promise<void> {
    await this.links.markStale();
  }

  /** Call it between turns, since a turn's checkpoint covers the folders that it began with. */
  async setFolders(folders: string[]): Promise<void> {
    if (isDeepStrictEqual(folders, this.roots.slice(1))) return;
    this.setup.folders = folders;
    this.roots.splice(1, Infinity, ...folders);
    await this.links.markStale();
  }

  notice(severity: NoticeEntry['severity'], title: string, text = ''): void {
    this.reducer.add({ kind: 'notice', severity, title, text });
  }

  /** Lets go of the agent until it is needed again. With `retire`, its process is not used for that. */
  async suspend(reason: Failure = CLOSED, retire = false): Promise<void> {
    const link = this.links.take();
    if (!link) return;
    const wasBusy = this.reducer.busy;
    this.gate.close();
    if (!this.turn) this.gate.reopen();
    this.reducer.disconnect(link.launch?.dialect.storesCostOnExit && isDeath(reason));
    await link.close(reason, retire);
    if (wasBusy && !this.turn) this.emit('backgroundEnded');
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await this.stop();
    await this.suspend();
    this.emit('closed');
  }

  private get timeouts(): Timeouts {
    return { ...this.runtime.host.timeouts(), ...this.setup.timeouts };
  }

  private linksOwner(): LinksOwner {
    const { setup, runtime } = this;
    return {
      setup,
      reducer: this.reducer,
      peer: this.peer(),
      prepare: () => runtime.host.launcher.prepare(this.agent, setup),
      acquire: (launch) => runtime.acquire(launch, setup.ownProcess),
      mcpServers: async () =>
        (await Promise.all(runtime.hooks.map(async (hook) => hook.mcpServers?.(this) ?? []))).flat(),
      warn: (text) => this.notice('warning', text),
      traffic: (traffic) => this.emit('traffic', traffic),
      timeouts: () => this.timeouts,
      isIdle: () => this.status === 'idle',
      stageChanged: () => this.changed(),
      suspend: (reason, retire) => this.suspend(reason, retire),
    };
  }

  private peer(): Peer {
    return {
      event: (event, source) => this.receive(event, source),
      permission: (...request) => this.gate.permission(...request).finally(() => this.turn?.heard()),
      question: (...request) => this.gate.question(...request).finally(() => this.turn?.heard()),
      readFile: (...request) => this.files.read(...request),
      writeFile: (...request) => this.files.write(...request),
      lost: (failure) => {
        // A turn reports the loss itself.
        if (!this.turn && this.reducer.busy) this.notice('warning', failure.title, 'Its background work has ended.');
        void this.suspend(failure);
      },
    };
  }

  private receive(event: ThreadEvent, source: string): void {
    const { turn, reducer } = this;
    if (this.size.isFull) return void this.suspend(FULL, true);
    turn?.heard();
    if (!source && turn?.absorbs(event)) return;
    const wasBusy = reducer.busy;
    reducer.reduce(event, source);
    this.emit('event', event, source);
    if (turn) return;
    this.links.windIdleClock();
    if (wasBusy && !reducer.busy && this.conversation) this.emit('backgroundEnded');
  }

  private changed(): void {
    this.links.startIdleClock();
    this.emit('state');
  }
}
