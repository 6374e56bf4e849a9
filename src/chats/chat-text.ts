// A chat's searchable text, cached beside it: the chat itself is mostly tools' output, and slow to read.
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Thread } from '../model/thread.ts';
import type { ChatStore, ChatSummary } from './chat-store.ts';

const GRAM = 4;
/** The chat's time as a double, then the lengths of the two parts that follow. */
const HEADER = 16;
/** Over many small files, this takes half the time of the one in `fs/promises`. */
const readFile = promisify(fs.readFile);

export interface ChatText {
  updated: number;
  /** A bit for each run of four characters in the text, which rules most chats out without reading it. */
  grams: Uint8Array;
  text(): string;
}

export async function readChatText(store: ChatStore, { id, updated }: ChatSummary): Promise<ChatText> {
  const file = cacheOf(store, id);
  let bytes: Buffer | undefined = await readFile(file).catch(() => undefined);
  if (!bytes || !isWhole(bytes) || bytes.readDoubleLE(0) !== updated) {
    // A chat that cannot be read is still found by its title, and says what is wrong when it is opened.
    const stored = await store.read(id).catch(() => undefined);
    bytes = encode(updated, stored ? textOf(stored.thread) : '');
    if (stored) await fs.promises.writeFile(file, bytes, { mode: 0o600 }).catch(() => {});
  }
  const start = HEADER + bytes.readUInt32LE(8);
  const encoded = bytes.subarray(start);
  return { updated, grams: bytes.subarray(HEADER, start), text: () => encoded.toString() };
}

export function mayHold({ grams }: ChatText, hash: number): boolean {
  return (grams[(hash >>> 3) & (grams.length - 1)]! & (1 << (hash & 7))) !== 0;
}

/** Only runs of ASCII count, whose case is one bit. */
export function forEachGram(text: string, visit: (hash: number) => unknown): void {
  for (let at = 0, run = 0, packed = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    run = code > 32 && code < 128 ? run + 1 : 0;
    packed = (packed << 8) | ((code | 32) & 255);
    if (run >= GRAM) visit(Math.imul(packed ^ (packed >>> 15), 0x9e3779b1) >>> 8);
  }
}

function cacheOf(store: ChatStore, id: string): string {
  return path.join(path.dirname(store.fileOf(id)), `${id}.text-1`);
}

function isWhole(bytes: Buffer): boolean {
  return bytes.length > HEADER && bytes.length === HEADER + bytes.readUInt32LE(8) + bytes.readUInt32LE(12);
}

function encode(updated: number, text: string): Buffer {
  const grams = new Uint8Array(2 ** Math.ceil(Math.log2(1 + text.length / 2)));
  forEachGram(text, (hash) => (grams[(hash >>> 3) & (grams.length - 1)]! |= 1 << (hash & 7)));
  const encoded = Buffer.from(text);
  const header = Buffer.alloc(HEADER);
  header.writeDoubleLE(updated, 0);
  header.writeUInt32LE(grams.length, 8);
  header.writeUInt32LE(encoded.length, 12);
  return Buffer.concat([header, grams, encoded]);
}

function textOf({ entries }: Thread): string {
  const parts = entries.flatMap((entry) => {
    if (entry.kind === 'user' || entry.kind === 'message') return entry.text;
    if (entry.kind === 'plan') return [entry.text, ...entry.items.map(({ text }) => text)];
    if (entry.kind === 'changes') return entry.files.map((file) => file.path);
    return entry.kind === 'tool' || entry.kind === 'subagent' || entry.kind === 'job' ? entry.title : [];
  });
  return parts.join('\n').normalize();
}
