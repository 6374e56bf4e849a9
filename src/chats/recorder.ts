import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { claim } from '../disk/claim.ts';
import { PatchBatch, type Patch } from '../model/patch.ts';
import { appendToChatFile, MAX_CHAT_FILE } from './chat-file.ts';
import type { ChatStore } from './chat-store.ts';
import type { Chat } from './chat.ts';

const WRITE_MS = 250;
const RETRY_MS = 2000;
/** Some agents send a tool's whole output again with each update, so a file can grow far beyond its thread. */
const SLACK = 64 * 1024 * 1024;

/** In place of a file's size, where another window is still adding to it. No file has it, so the first write forks. */
export const GROWING = -1;

export interface RecorderListener {
  /** Another window went on with the same chat, so this one is now stored apart, under a new `id`. */
  forked(): void;
  /** Called once for each run of failures. Nothing is dropped: it tries again, even once the chat is closed. */
  failed(error: unknown): void;
}

/** Stores a chat as it streams. Merely opening one writes nothing, so a second window can look at it. */
export class Recorder {
  private readonly batch: PatchBatch;
  private unwritten: Patch[] = [];
  private rewriteAt = SLACK;
  private inUse = false;
  private unsentChanged = false;
  private summaryChanged = false;
  private failing = false;
  private busy = false;
  private claimed?: { id: string; release: (() => void) | null };
  private timer?: NodeJS.Timeout;
  private writing = Promise.resolve();

  /** `id` names the chat's file, and `size` is that file's, if there is one. */
  constructor(
    private readonly chat: Chat,
    private readonly store: ChatStore,
    private readonly listener: RecorderListener,
    public id: string,
    private size?: number,
  ) {
    this.batch = new PatchBatch(chat.session.thread.entries.length);
    chat.session.on('patch', (patch) => this.push(patch));
    chat.on('unsent', () => {
      this.unsentChanged = true;
      this.schedule();
    });
  }

  /** Whether another window has gone on with the chat since this one read or wrote it. */
  get isOvertaken(): boolean {
    if (this.size === undefined || this.busy) return false;
    try {
      return statSync(this.store.fileOf(this.id)).size !== this.size;
    } catch {
      return false;
    }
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
        this.timer ??= setTimeout(() => void this.flush(), RETRY_MS).unref();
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
      ((renamed || added === 'job') && !this.chat.isEmpty) ||
      (patch.op === 'set' && 'files' in patch.fields);
    if (added === 'user' || added === 'turn') this.schedule(0);
    else if (this.inUse) this.schedule();
  }

  private schedule(ms = WRITE_MS): void {
    if (ms === 0) clearTimeout(this.timer);
    if (ms === 0 || !this.timer) this.timer = setTimeout(() => void this.flush(), ms);
  }

  private async write(): Promise<void> {
    this.busy = this.inUse;
    if (this.inUse) await this.writeThread().finally(() => (this.busy = false));
    await this.claimWhileWorking();
    if (this.unsentChanged) {
      const { unsent } = this.chat;
      await this.store.writeUnsent(this.id, unsent);
      this.unsentChanged = unsent !== this.chat.unsent;
    }
    this.failing = false;
  }

  /** From the file alone, another window could not tell a running turn from one that was cut off. */
  private async claimWhileWorking(): Promise<void> {
    const id = this.inUse && this.chat.isWorking && !this.chat.session.closed ? this.id : undefined;
    if (id === this.claimed?.id) return;
    this.claimed?.release?.();
    // Without a claim the chat is still stored.
    this.claimed = id === undefined ? undefined : { id, release: await claim(id).catch(() => null) };
  }

  private async writeThread(): Promise<void> {
    const { thread } = this.chat.session;
    this.unwritten = this.unwritten.concat(this.batch.take());
    const appended = this.unwritten.length > 0;
    if (this.size !== undefined && appended) {
      this.size = await appendToChatFile(this.store.fileOf(this.id), this.size, this.unwritten);
      if (this.size === undefined) {
        this.id = randomUUID();
        this.unsentChanged = true;
        this.listener.forked();
      }
    }
    this.unwritten = [];
    if (this.size === undefined) {
      this.batch.take();
      this.size = await this.store.create(this.id, thread);
      this.summaryChanged = true;
    } else if (appended && this.size > this.rewriteAt) await this.rewrite(this.size);
    if (!this.summaryChanged) return;
    this.summaryChanged = false;
    await this.store.summarize(this.id, thread);
  }

  /** Drops the patches that later ones have replaced. If that fails, the file is still good as it is. */
  private async rewrite(size: number): Promise<void> {
    this.unwritten = this.batch.take();
    try {
      size = this.size = await this.store.create(this.id, this.chat.session.thread);
      this.unwritten = [];
    } finally {
      this.rewriteAt = Math.min(2 * size + SLACK, MAX_CHAT_FILE - SLACK);
    }
  }
}
