// A file is replaced whole or not at all. The write-file-atomic package would not do: it takes the short write that a
// full disk answers with for a whole one.
import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';

const PRIVATE = { flag: 'wx', mode: 0o600, flush: true };
const LOCKED_TRIES = process.platform === 'win32' ? 8 : 1;

const REASONS: Record<string, string> = {
  ENOSPC: 'The disk is full',
  EDQUOT: 'The disk quota is used up',
  EROFS: 'The disk is read-only',
};

const latest = new Map<string, Promise<void>>();

/** Writes to one file land in the order of the calls. */
export function replaceFile(file: string, data: string | Buffer): Promise<void> {
  const write = async (): Promise<void> => {
    const draft = `${file}.${randomUUID()}`;
    try {
      await writeFile(draft, data, PRIVATE);
      await renameOver(draft, file);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw notWritten(file, error);
    } finally {
      if (latest.get(file) === written) latest.delete(file);
    }
  };
  const written: Promise<void> = (latest.get(file) ?? Promise.resolve()).then(write, write);
  latest.set(file, written);
  return written;
}

/** Windows refuses for as long as anyone, such as a virus scanner, has either file open. */
export async function renameOver(draft: string, file: string, tries = 1): Promise<void> {
  try {
    await rename(draft, file);
  } catch (error) {
    if (tries >= LOCKED_TRIES || !['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error))) throw error;
    await delay(tries * 50);
    await renameOver(draft, file, tries + 1);
  }
}

/** The error in plain words, if the disk itself is the cause. */
export function notWritten(what: string, error: unknown): Error {
  const reason = REASONS[codeOf(error)];
  return reason ? new Error(`${reason}, so ${what} could not be written.`, { cause: error }) : (error as Error);
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
