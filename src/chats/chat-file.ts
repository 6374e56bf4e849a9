// A stored chat: a header line, then one line for each patch.
// A line counts only if it lies at the byte offset that its writer expected, so a torn line loses only itself, and a
// line from a window that had not seen the one before is never applied to the wrong thread.
import fs from 'node:fs/promises';
import { notWritten } from '../disk/replace-file.ts';
import { applyPatch, type Patch } from '../model/patch.ts';
import { emptyThread, type Thread } from '../model/thread.ts';

const FORMAT = 'parley-chat';
const VERSION = 1;
const NEWLINE = 10;
/** Without O_CREAT: a chat that another window has deleted must not come back as an empty file. */
const APPEND = fs.constants.O_WRONLY | fs.constants.O_APPEND;

export const MAX_CHAT_FILE = 1024 ** 3;

export interface StoredChat {
  thread: Thread;
  /** The file's length when it was read. */
  size: number;
}

interface Line {
  format?: string;
  version?: number;
  offset?: number;
  patch?: Patch;
}

export async function readChatFile(file: string): Promise<StoredChat> {
  if ((await fs.stat(file)).size > MAX_CHAT_FILE) throw new Error(`${file} is over 1 GiB, too large to open.`);
  const bytes = await fs.readFile(file);
  const thread = emptyThread('', '');
  for (let start = 0, end = 0; start <= bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    const line = parse<Line>(bytes.toString('utf8', start, end));
    if (start === 0 && line?.format !== FORMAT) throw new Error(`${file} is not a Parley chat.`);
    if (start === 0 && line?.version !== VERSION)
      throw new Error(`${file} was saved by a newer Parley. Update to open it.`);
    if (line?.offset === start && line.patch) applyPatch(thread, line.patch);
  }
  return { thread, size: bytes.length };
}

/** The bytes of a new file that holds `thread`. */
export function wholeChatFile({ meta, entries }: Thread): Buffer {
  const header = Buffer.from(JSON.stringify({ format: FORMAT, version: VERSION }));
  const patches: Patch[] = [{ op: 'meta', fields: meta }, ...entries.map((entry): Patch => ({ op: 'add', entry }))];
  return Buffer.concat([header, records(header.length, patches)]);
}

/** Returns the new size, or undefined if the file is no longer `size` long: another window has gone on with it. */
export async function appendToChatFile(file: string, size: number, patches: Patch[]): Promise<number | undefined> {
  await using handle = await fs.open(file, APPEND).catch((error: NodeJS.ErrnoException): undefined => {
    if (error.code !== 'ENOENT') throw notWritten(file, error);
  });
  if (!handle || (await handle.stat()).size !== size) return undefined;
  const bytes = records(size, patches);
  try {
    await handle.appendFile(bytes);
  } catch (error) {
    // A full disk takes part of a line. Without it, the same patches can be tried again.
    await fs.truncate(file, size);
    throw notWritten(file, error);
  }
  const expected = size + bytes.length;
  return (await handle.stat()).size === expected ? expected : undefined;
}

/** Each starts with the line break, which also closes a torn line before it. A whole chat may not fit in one string. */
function records(size: number, patches: Patch[]): Buffer {
  const lines: Buffer[] = [];
  for (let offset = size + 1; lines.length < patches.length; offset += lines.at(-1)!.length) {
    lines.push(Buffer.from(`\n${JSON.stringify({ offset, patch: patches[lines.length] })}`));
  }
  return Buffer.concat(lines);
}

/** Undefined if the line is torn. */
export function parse<Value>(line: string): Value | undefined {
  try {
    return JSON.parse(line) as Value;
  } catch {
    return undefined;
  }
}
