import fs from 'node:fs/promises';
import path from 'node:path';
import { makeFolder } from '../disk/make-folder.ts';
import { replaceFile } from '../disk/replace-file.ts';
import type { Thread } from '../model/thread.ts';
import { parse, readChatFile, wholeChatFile, type StoredChat } from './chat-file.ts';
import type { Unsent } from './chat.ts';

const VERSION = 1;
const PRIVATE = { mode: 0o600 };

export interface ChatSummary {
  id: string;
  title: string;
  agent: string;
  cwd: string;
  sessionId: string | null;
  updated: number;
}

/** The folder of stored chats, which all windows share. */
export class ChatStore {
  /** A cache that windows append to, where a chat's last line counts. What it lacks is read from the chat itself. */
  private readonly index: string;

  constructor(private readonly folder: string) {
    this.index = path.join(folder, `index-${VERSION}`);
  }

  fileOf(id: string): string {
    return path.join(this.folder, `${id}.jsonl`);
  }

  /** Undefined for a chat that has never had a prompt, or was deleted. */
  read(id: string): Promise<StoredChat | undefined> {
    return readChatFile(this.fileOf(id)).catch(unlessMissing);
  }

  /** Returns the file's size. */
  async create(id: string, thread: Thread): Promise<number> {
    const bytes = wholeChatFile(thread);
    await this.write(this.fileOf(id), bytes);
    return bytes.length;
  }

  async summarize(id: string, { meta }: Thread, updated = Date.now()): Promise<ChatSummary> {
    const { title, agent, cwd, sessionId } = meta;
    const summary = { id, title, agent, cwd, sessionId, updated };
    await fs.appendFile(this.index, `\n${JSON.stringify(summary)}`, PRIVATE).catch(() => {});
    return summary;
  }

  /** Newest first. */
  async list(): Promise<ChatSummary[]> {
    const [names = [], index = ''] = await Promise.all([
      fs.readdir(this.folder).catch(unlessMissing),
      fs.readFile(this.index, 'utf8').catch(unlessMissing),
    ]);
    const lines = index.split('\n');
    const known = new Map(
      lines.flatMap((line) => parse<ChatSummary>(line) ?? []).map((summary) => [summary.id, summary]),
    );
    const summaries: ChatSummary[] = [];
    for (const id of names.filter((name) => name.endsWith('.jsonl')).map((name) => name.slice(0, -'.jsonl'.length))) {
      const summary = known.get(id) ?? (await this.recover(id));
      if (summary) summaries.push(summary);
    }
    if (lines.length > 2 * summaries.length + 100) {
      await this.write(this.index, summaries.map((summary) => JSON.stringify(summary)).join('\n')).catch(() => {});
    }
    return summaries.sort((a, b) => b.updated - a.updated);
  }

  async readUnsent(id: string): Promise<Unsent | undefined> {
    const text = await fs.readFile(this.unsentFile(id), 'utf8').catch(unlessMissing);
    // A damaged draft must not keep its chat from opening.
    const stored = parse<Unsent & { version: number }>(text ?? '');
    if (!stored) return undefined;
    const { version, ...unsent } = stored;
    if (version !== VERSION) throw new Error(`${this.unsentFile(id)} was saved by a newer Parley. Update to open it.`);
    return unsent;
  }

  async writeUnsent(id: string, unsent: Unsent): Promise<void> {
    const isEmpty = !unsent.draft && unsent.attachments.length + unsent.queue.length === 0;
    if (isEmpty) await fs.rm(this.unsentFile(id), { force: true });
    else await this.write(this.unsentFile(id), JSON.stringify({ version: VERSION, ...unsent }));
  }

  async delete(id: string): Promise<void> {
    // With its draft, its caches, and any copy that was being written when a window was killed.
    const names = ((await fs.readdir(this.folder).catch(unlessMissing)) ?? []).filter((name) =>
      name.startsWith(`${id}.`),
    );
    await Promise.all(names.map((name) => fs.rm(path.join(this.folder, name), { force: true })));
    // The index would keep the title.
    const lines = ((await fs.readFile(this.index, 'utf8').catch(unlessMissing)) ?? '').split('\n');
    await this.write(this.index, lines.filter((line) => parse<ChatSummary>(line)?.id !== id).join('\n'));
  }

  private unsentFile(id: string): string {
    return path.join(this.folder, `${id}.unsent.json`);
  }

  private async recover(id: string): Promise<ChatSummary | undefined> {
    const stored = await this.read(id).catch(() => undefined);
    return stored && this.summarize(id, stored.thread, (await fs.stat(this.fileOf(id))).mtimeMs);
  }

  private async write(file: string, data: string | Buffer): Promise<void> {
    await makeFolder(this.folder);
    await replaceFile(file, data);
  }
}

function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}
