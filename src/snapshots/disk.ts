// Small questions to the file system, for which "it is not there" is an answer.
import { createHash } from 'node:crypto';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../disk/replace-file.ts';

export async function ifPresent<T>(lookup: Promise<T>): Promise<T | null> {
  try {
    return await lookup;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return null;
    throw error;
  }
}

export async function namesIn(dir: string): Promise<string[]> {
  return (await ifPresent(readdir(dir))) ?? [];
}

/** Whether the folder's disk takes "A" and "a" for one name. Undefined if the folder has no name to tell by. */
export async function ignoresCase(dir: string): Promise<boolean | undefined> {
  const names = await namesIn(dir);
  const name = names.find((each) => /[a-z]/i.test(each));
  const other = name?.replace(/[a-z]/i, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()));
  return other === undefined
    ? undefined
    : !names.includes(other) && (await ifPresent(lstat(join(dir, other)))) !== null;
}

const RECORD_VERSION = 1;

export async function readRecord<T>(file: string): Promise<T | null> {
  const text = await ifPresent(readFile(file, 'utf8'));
  if (text === null) return null;
  const { version, ...record } = JSON.parse(text) as { version: number };
  if (version > RECORD_VERSION) throw new Error(`${file} was written by a newer version of Parley.`);
  return record as T;
}

export async function writeRecord(file: string, record: object): Promise<void> {
  await replaceFile(file, JSON.stringify({ version: RECORD_VERSION, ...record }));
}

/** A short file name that stands for some text. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** Maps in batches, so that a long list neither runs out of file handles nor starves the event loop. */
export async function inBatches<T, R>(items: T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += 64) results.push(...(await Promise.all(items.slice(at, at + 64).map(map))));
  return results;
}
