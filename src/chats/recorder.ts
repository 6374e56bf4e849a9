import { randomUUID } from 'node:crypto';
import { PatchBatch, type Patch } from '../model/patch.ts';
import { appendToChatFile } from './chat-file.ts';
import type { ChatStore } from './chat-store.ts';
import type { Chat } from './chat.ts';

const WRITE_MS = 250;

export interface RecorderListener {
  /** Another window went on with the same chat, so this one is now stored apart, under a new `id`. */
  forked(): void;
  /** Called once for each run of failures. Nothing is dropped: the next write tries again. */
  failed(error: unknown): void;
}

/** Stores a chat as it streams. Merely opening one writes nothing, so a second window can look at it. */
export class Recorder {
  /** The name of its file, which is the chat's id unless it has forked. */
  id: string;
  private readonly batch: PatchBatch;
  private unwritten: Patch[] = [];
  private inUse = false;
  private unsentChanged = false;
  private summaryChanged = false;
  private failing = false;
  private timer?: NodeJS.Timeout;
  private writing = Promise.resolve();

  /** `size` is that of the chat's file, if it has one. */
  constructor(
    private readonly chat: Chat,
    private readonly store: ChatStore,
    private readonly listener: RecorderListener,
    private size?: number,
  ) {
    this.id = chat.id;
    this.batch = new PatchBatch(chat.session.thread.entries.length);
    chat.session.on('patch', (patch) => this.push(patch));
    chat.on('unsent', () => {
      this.unsentChanged = true;
      this.schedule();
    });
  }

  /** Settles when all that has happened so far is on disk, or has failed to be. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.writing = this.writing
      .then(() => this.write())
      .catch((error: unknown) => {
        if (!this.failing) this.listener.failed(error);
        this.failing = true;
      }));
  }

  private push(patch: Patch): void {
    this.batch.push(patch);
    const added = patch.op === 'add' ? patch.entry.kind : undefined;
    const renamed = patch.op === 'meta' && patch.fields.renamed === true;
    this.summaryChanged ||= added === 'user' || added === 'turn' || (patch.op === 'meta' && 'title' in patch.fields);
    this.inUse ||=
      added === 'user' ||
      added === 'changes' ||
      (renamed && !this.chat.isEmpty) ||
      (patch.op === 'set' && 'files' in patch.fields);
    if (added === 'user' || added === 'turn') this.schedule(0);
    else if (this.inUse) this.schedule();
  }

  private schedule(ms = WRITE_MS): void {
    if (ms === 0) clearTimeout(this.timer);
    if (ms === 0 || !this.timer) this.timer = setTimeout(() => void this.flush(), ms);
  }

  private async write(): Promise<void> {
    if (this.inUse) await this.writeThread();
    if (this.unsentChanged) {
      const { unsent } = this.chat;
      await this.store.writeUnsent(this.id, unsent);
      this.unsentChanged = unsent !== this.chat.unsent;
    }
    this.failing = false;
  }

  private async writeThread(): Promise<void> {
    const { thread } = this.chat.session;
    this.unwritten = this.unwritten.concat(this.batch.take());
    if (this.size !== undefined && this.unwritten.length > 0) {
      this.size = await appendToChatFile(this.store.fileOf(this.id), this.size, this.unwritten);
      if (this.size === undefined) {
        this.id = randomUUID();
        this.summaryChanged = true;
        this.listener.forked();
      }
    }
    this.unwritten = [];
    if (this.size === undefined) {
      this.batch.take();
      this.size = await this.store.create(this.id, thread);
    }
    if (!this.summaryChanged) return;
    this.summaryChanged = false;
    await this.store.summarize(this.id, thread);
  }
}
