// Searches the titles and text of stored chats.
import { literalPattern } from '../model/format.ts';
import type { ChatStore, ChatSummary } from './chat-store.ts';
import { forEachGram, mayHold, readChatText, type ChatText } from './chat-text.ts';

const SNIPPET_BEFORE = 30;
const SNIPPET_LENGTH = 120;
const READ_AT_ONCE = 64;
/** The texts of thousands of chats fill much memory, so they go when nobody has searched for this long. */
const KEPT_MS = 5 * 60_000;

export interface Match<Item> {
  item: Item;
  /** The text around a word that is not in the title. */
  snippet?: string;
}

interface Indexed extends ChatText {
  /** A word that the text was found not to hold. Nor can it hold what the next keys make of that word. */
  lacks?: string;
}

export class ChatSearch {
  private readonly indexed = new Map<string, Indexed>();
  private forgetting?: NodeJS.Timeout;

  constructor(private readonly store: ChatStore) {}

  /**
   * Reads the chats that are new or have changed, in the order given. What is read can be searched at once, and until
   * `signal` says that the search is over.
   */
  async update(summaries: ChatSummary[], signal?: AbortSignal, onProgress?: () => void): Promise<void> {
    clearTimeout(this.forgetting);
    signal?.addEventListener(
      'abort',
      () => (this.forgetting = setTimeout(() => this.indexed.clear(), KEPT_MS).unref()),
    );
    const ids = new Set(summaries.map(({ id }) => id));
    for (const id of this.indexed.keys()) if (!ids.has(id)) this.indexed.delete(id);
    const changed = summaries.filter(({ id, updated }) => this.indexed.get(id)?.updated !== updated);
    for (let at = 0; at < changed.length && !signal?.aborted; at += READ_AT_ONCE) {
      await Promise.all(
        changed
          .slice(at, at + READ_AT_ONCE)
          .map(async (summary) => this.indexed.set(summary.id, await readChatText(this.store, summary))),
      );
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
}

interface Word {
  word: string;
  pattern: RegExp;
  hashes: number[];
}

function wordOf(word: string): Word {
  const hashes: number[] = [];
  forEachGram(word, (hash) => hashes.push(hash));
  return { word, pattern: new RegExp(literalPattern(word), 'i'), hashes };
}

function mayMatch(indexed: Indexed, { word, hashes }: Word): boolean {
  return !(indexed.lacks && word.includes(indexed.lacks)) && hashes.every((hash) => mayHold(indexed, hash));
}

function snippetOf(indexed: Indexed | undefined, words: Word[]): string | undefined {
  if (!indexed || !words.every((word) => mayMatch(indexed, word))) return undefined;
  const text = indexed.text();
  const places = words.map(({ pattern }) => text.search(pattern));
  indexed.lacks = words[places.indexOf(-1)]?.word;
  if (indexed.lacks) return undefined;
  const [place = 0] = places;
  const start = Math.max(place - SNIPPET_BEFORE, text.lastIndexOf('\n', place) + 1);
  const [line = ''] = text.slice(start, start + SNIPPET_LENGTH).split('\n');
  return (start > 0 && text[start - 1] !== '\n' ? '…' : '') + line.replace(/\s+/g, ' ').trim();
}
