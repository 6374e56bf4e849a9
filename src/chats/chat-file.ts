// A stored chat: a header line, then one line for each batch of patches.
// A line counts only if it lies at the byte offset that its writer expected, so a torn line loses only itself, and a
// line from a window that had not seen the one before is never applied to the wrong thread.
import fs from 'node:fs/promises';
import { applyPatch, type Patch } from '../model/patch.ts';
import { emptyThread, type Thread } from '../model/thread.ts';

const FORMAT = 'parley-chat';
const VERSION = 1;
const NEWLINE = 10;

export interface StoredChat {
  thread: Thread;
  /** The file's length when it was read. */
  size: number;
}

export async function readChatFile(file: string): Promise<StoredChat> {
  const bytes = await fs.readFile(file);
  const thread = emptyThread('', '');
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    const line = parse(bytes.toString('utf8', start, end));
    if (start === 0 && line?.format !== FORMAT) throw new Error(`${file} is not a Parley chat.`);
    if (start === 0 && line?.version !== VERSION)
      throw new Error(`${file} was saved by a newer Parley. Update to open it.`);
    if (line?.offset === start) for (const patch of line.patches ?? []) applyPatch(thread, patch);
  }
  return { thread, size: bytes.length };
}

/** The text of a new file that holds `thread`. */
export function wholeChatFile({ meta, entries }: Thread): string {
  const header = JSON.stringify({ format: FORMAT, version: VERSION });
  const patches: Patch[] = [{ op: 'meta', fields: meta }, ...entries.map((entry): Patch => ({ op: 'add', entry }))];
  return header + record(header.length, patches);
}

/** Returns the new size, or undefined if the file is no longer `size` long: another window has gone on with it. */
export async function appendToChatFile(file: string, size: number, patches: Patch[]): Promise<number | undefined> {
  const text = record(size, patches);
  await using handle = await fs.open(file, 'a');
  if ((await handle.stat()).size !== size) return undefined;
  try {
    await handle.appendFile(text);
  } catch (error) {
    // A full disk takes part of a line. Without it, the same patches can be tried again.
    await fs.truncate(file, size);
    throw error;
  }
  const expected = size + Buffer.byteLength(text);
  return (await handle.stat()).size === expected ? expected : undefined;
}

/** Starts with the line break, which also closes a torn line before it. */
function record(size: number, patches: Patch[]): string {
  return `\n${JSON.stringify({ offset: size + 1, patches })}`;
}

function parse(line: string): { format?: string; version?: number; offset?: number; patches?: Patch[] } | undefined {
  try {
    return JSON.parse(line) as ReturnType<typeof parse>;
  } catch {
    return undefined;
  }
}
