// Searches the titles and text of stored chats.
import type { Thread } from '../model/thread.ts';
import type { ChatStore, ChatSummary } from './chat-store.ts';

const GRAM = 4;
const SNIPPET_BEFORE = 30;
const SNIPPET_LENGTH = 120;
const READ_AT_ONCE = 8;

export interface Match<Item> {
  item: Item;
  /** The text around a word that is not in the title. */
  snippet?: string;
}

/** A chat's text, and a bit for each run of four characters in it, which rules most chats out without reading it. */
interface Indexed {
  updated: number;
  text: string;
  grams: Uint8Array;
}

export class ChatSearch {
  private readonly indexed = new Map<string, Indexed>();

  constructor(private readonly store: ChatStore) {}

  /** Reads the chats that are new or have changed, in the order given. What is read can be searched at once. */
  async update(summaries: ChatSummary[], signal?: AbortSignal, onProgress?: () => void): Promise<void> {
    const ids = new Set(summaries.map(({ id }) => id));
    for (const id of this.indexed.keys()) if (!ids.has(id)) this.indexed.delete(id);
    const changed = summaries.filter(({ id, updated }) => this.indexed.get(id)?.updated !== updated);
    for (let at = 0; at < changed.length && !signal?.aborted; at += READ_AT_ONCE) {
      await Promise.all(changed.slice(at, at + READ_AT_ONCE).map((summary) => this.read(summary)));
      onProgress?.();
    }
  }

  /** The items that hold every word: first those whose title does, each kind in the order given. */
  find<Item extends { id?: string; title: string }>(items: Item[], query: string, limit: number): Match<Item>[] {
    const words = query.normalize().split(/\s+/).filter(Boolean).map(wordOf);
    const inTitle: Match<Item>[] = [];
    const inText: Match<Item>[] = [];
    for (const item of items) {
      if (inTitle.length === limit) break;
      const title = item.title.normalize();
      const left = words.filter(({ pattern }) => !pattern.test(title));
      if (left.length === 0) inTitle.push({ item });
      else if (inTitle.length + inText.length < limit) {
        const snippet = snippetOf(this.indexed.get(item.id ?? ''), left);
        if (snippet) inText.push({ item, snippet });
      }
    }
    return [...inTitle, ...inText].slice(0, limit);
  }

  private async read({ id, updated }: ChatSummary): Promise<void> {
    // A chat that cannot be read is still found by its title, and says what is wrong when it is opened.
    const stored = await this.store.read(id).catch(() => undefined);
    const text = stored ? textOf(stored.thread) : '';
    const grams = new Uint8Array(2 ** Math.ceil(Math.log2(1 + text.length / 2)));
    forEachGram(text, (hash) => (grams[(hash >>> 3) & (grams.length - 1)]! |= 1 << (hash & 7)));
    this.indexed.set(id, { updated, text, grams });
  }
}

interface Word {
  pattern: RegExp;
  hashes: number[];
}

function wordOf(word: string): Word {
  const hashes: number[] = [];
  forEachGram(word, (hash) => hashes.push(hash));
  return { pattern: new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i'), hashes };
}

/** Only runs of ASCII count, whose case is one bit. */
function forEachGram(text: string, visit: (hash: number) => unknown): void {
  for (let at = 0, run = 0, packed = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    run = code > 32 && code < 128 ? run + 1 : 0;
    packed = (packed << 8) | ((code | 32) & 255);
    if (run >= GRAM) visit(Math.imul(packed ^ (packed >>> 15), 0x9e3779b1) >>> 8);
  }
}

function snippetOf(indexed: Indexed | undefined, words: Word[]): string | undefined {
  if (!indexed) return undefined;
  const { text, grams } = indexed;
  const isPresent = (hash: number): boolean => (grams[(hash >>> 3) & (grams.length - 1)]! & (1 << (hash & 7))) !== 0;
  if (!words.every(({ hashes }) => hashes.every(isPresent))) return undefined;
  const places = words.map(({ pattern }) => text.search(pattern));
  if (places.includes(-1)) return undefined;
  const [place = 0] = places;
  const start = Math.max(place - SNIPPET_BEFORE, text.lastIndexOf('\n', place) + 1);
  const cut = start > 0 && text[start - 1] !== '\n';
  return (
    (cut ? '…' : '') +
    text
      .slice(start, start + SNIPPET_LENGTH)
      .replace(/\s+/g, ' ')
      .trim()
  );
}

/** What was said and done, without tools' output, which is most of a chat's size and seldom what is remembered. */
function textOf({ entries }: Thread): string {
  const parts = entries.flatMap((entry) => {
    if (entry.kind === 'user' || entry.kind === 'message') return entry.text;
    if (entry.kind === 'plan') return [entry.text, ...entry.items.map(({ text }) => text)];
    if (entry.kind === 'changes') return entry.files.map(({ path }) => path);
    return entry.kind === 'tool' || entry.kind === 'subagent' || entry.kind === 'job' ? entry.title : [];
  });
  return parts.join('\n').normalize();
}
