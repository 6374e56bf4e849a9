import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Session } from '../agents/session/session.ts';
import type { TurnResult } from '../agents/session/setup.ts';
import { failureOf, type Failure } from '../model/failure.ts';
import type { Attachment, Prompt } from '../model/thread.ts';

export interface QueuedPrompt extends Prompt {
  id: string;
}

/** What the user has written and not yet sent. */
export interface Unsent {
  draft: string;
  attachments: Attachment[];
  queue: QueuedPrompt[];
}

interface Events {
  /** Something that a view shows beside the thread has changed. */
  state: [];
  unsent: [];
  /** The composer's message is about to go, and will wait for what a listener is `attaching`. */
  sending: [];
  /** Text for the view to add to the draft. */
  compose: [text: string];
}

/** A session with a person at it: their draft, their queued messages, and whether they have seen the answer. */
export class Chat extends EventEmitter<Events> {
  unsent: Unsent = { draft: '', attachments: [], queue: [] };
  /** The editor's selection, which goes with the next message unless it is removed. */
  selection?: Attachment;
  unread = false;
  following = false;
  startFailure: Failure | null = null;
  /** Whether another window has gone on with the same stored chat. */
  isOvertaken = (): boolean => false;
  private starting?: Promise<unknown>;
  private readonly arriving = new Set<Promise<void>>();

  constructor(
    readonly session: Session,
    readonly readOnly = false,
  ) {
    super();
    this.setMaxListeners(0);
    if (!readOnly) session.on('turnEnded', (result) => this.sendNext(result));
  }

  get id(): string {
    return this.session.id;
  }

  get isEmpty(): boolean {
    return !this.session.thread.entries.some(({ kind }) => kind === 'user');
  }

  get hasUnsent(): boolean {
    const { draft, attachments, queue } = this.unsent;
    return draft !== '' || attachments.length + queue.length > 0;
  }

  /** Nothing would be lost with it. */
  get isBlank(): boolean {
    return this.isEmpty && !this.hasUnsent && this.arriving.size === 0 && !this.session.thread.meta.title;
  }

  get isWorking(): boolean {
    return this.session.isWorking;
  }

  get attachments(): Attachment[] {
    return [...this.unsent.attachments, ...(this.selection ? [this.selection] : [])];
  }

  /** Starts the agent ahead of the first prompt. */
  async warm(): Promise<void> {
    if (this.readOnly) return;
    this.update({ startFailure: null });
    await this.session.start().catch((error: unknown) => {
      // A turn reports the failure itself.
      if (!this.session.inTurn) this.update({ startFailure: failureOf(error) });
    });
  }

  /** Sends the composer's text with its chips. During a turn it steers if asked to and able, and else queues. */
  async send(text: string, steer = false): Promise<void> {
    this.setUnsent({ draft: '' });
    this.emit('sending');
    const arrived = this.arriving.size > 0 ? await Promise.allSettled(this.arriving) : [];
    // The user is told why, and may not want the message to go without it.
    if (arrived.some(({ status }) => status === 'rejected')) return this.compose(text);
    const { attachments } = this;
    if (!text.trim() && attachments.length === 0) return;
    this.selection = undefined;
    this.setUnsent({ attachments: [] });
    // Only a running agent can say whether it takes them, and history is replayed only into an empty thread.
    const { meta, entries } = this.session.thread;
    if (attachments.some(({ content }) => 'data' in content) || (meta.sessionId && entries.length === 0))
      this.starting = this.session.start().catch(() => {});
    // A later message waits its turn.
    if (this.starting) await this.starting;
    const problem = attachments.map((attachment) => this.problemWith(attachment)).find(Boolean);
    if (problem) {
      this.giveBack({ text, attachments });
      throw new Error(`${problem} Remove it to send the message.`);
    }
    await this.deliver({ text, attachments }, steer);
  }

  /** Sends a prompt that did not come from the composer. */
  async deliver(prompt: Prompt, steer = false): Promise<void> {
    if (steer && (await this.session.steer(prompt))) return;
    // The agent's session is now the other window's. In it, each conversation would be mixed into the other.
    if (!this.session.inTurn && this.isOvertaken()) await this.session.startOver();
    if (this.session.inTurn) return this.setUnsent({ queue: [...this.unsent.queue, { ...prompt, id: randomUUID() }] });
    this.update({ startFailure: null });
    await this.session.prompt(prompt);
  }

  async changeQueued(id: string, action: 'edit' | 'remove' | 'sendNow'): Promise<void> {
    const queued = this.unsent.queue.find((one) => one.id === id);
    if (!queued) return;
    const { text, attachments } = queued;
    this.setUnsent({ queue: this.unsent.queue.filter((one) => one !== queued) });
    if (action === 'edit') this.giveBack(queued);
    else if (action === 'sendNow' && !(await this.session.steer({ text, attachments }))) {
      if (this.session.inTurn) await this.session.stop();
      await this.deliver({ text, attachments });
    }
  }

  /** Sends the last prompt again if its turn failed, and otherwise starts the agent again. */
  async retry(): Promise<void> {
    const { entries } = this.session.thread;
    const last = entries.findLast((entry) => entry.kind === 'user' && !entry.steered && entry.parent === undefined);
    const failed = entries.findLast((entry) => entry.kind === 'turn')?.stop === 'failed';
    if (this.session.inTurn) return;
    if (last?.kind === 'user' && failed) await this.deliver({ text: last.text, attachments: last.attachments });
    else await this.warm();
  }

  attach(attachment: Attachment): void {
    this.setUnsent({ attachments: [...this.unsent.attachments.filter(({ id }) => id !== attachment.id), attachment] });
  }

  /** Makes attachments in the order they were asked for. A message that is sent meanwhile waits for them. */
  attaching(make: () => Promise<void>): Promise<void> {
    const work = Promise.allSettled(this.arriving).then(make);
    this.arriving.add(work);
    return work.finally(() => this.arriving.delete(work));
  }

  detach(id: string): void {
    if (this.selection?.id === id) this.selection = undefined;
    this.setUnsent({ attachments: this.unsent.attachments.filter((attachment) => attachment.id !== id) });
  }

  /** Adds text to the draft. A view that shows the chat does that itself, since it knows the latest keystrokes. */
  compose(text: string): void {
    if (!this.emit('compose', text)) this.setUnsent({ draft: [this.unsent.draft, text].filter(Boolean).join('\n') });
  }

  problemWith({ content, label }: Attachment): string | undefined {
    const takes = this.session.conversation?.capabilities.promptCapabilities;
    if (!this.session.conversation || (content.type !== 'image' && content.type !== 'audio')) return undefined;
    return takes?.[content.type]
      ? undefined
      : `${this.session.agentName} cannot take ${content.type === 'image' ? 'images' : 'audio'}, such as ${label}.`;
  }

  setUnsent(fields: Partial<Unsent>): void {
    this.unsent = { ...this.unsent, ...fields };
    this.emit('unsent');
    this.emit('state');
  }

  update(fields: Partial<Pick<Chat, 'selection' | 'unread' | 'following' | 'startFailure'>>): void {
    Object.assign(this, fields);
    this.emit('state');
  }

  private giveBack({ text, attachments }: Prompt): void {
    for (const attachment of attachments) this.attach(attachment);
    this.compose(text);
  }

  /** After a stop or a failure the queue waits for the user, who may want something else now. */
  private sendNext({ stop }: TurnResult): void {
    const [next, ...queue] = this.unsent.queue;
    if (!next || stop !== 'end_turn' || this.session.inTurn || this.session.closed) return;
    this.setUnsent({ queue });
    void this.session.prompt({ text: next.text, attachments: next.attachments });
  }
}
