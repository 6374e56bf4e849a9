// A job's session on disk: a first line with the whole thread, then a line for each patch.
import { appendFile, readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import type { Session } from '../agents/session/session.ts';
import { applyPatch, type Patch, PatchBatch } from '../model/patch.ts';
import { Reducer } from '../model/reducer.ts';
import type { Thread } from '../model/thread.ts';

const VERSION = 1;
const FLUSH_MS = 250;

/** Keeps `file` up with the session. Resolves to a function that writes what is left and stops. */
export function recordTranscript(
  session: Session,
  file: string,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const batch = new PatchBatch(session.thread.entries.length);
  let writing = writeFileAtomic(file, asLine({ version: VERSION, thread: session.thread })).catch(onError);
  let timer: NodeJS.Timeout | undefined;

  const flush = (): Promise<void> => {
    clearTimeout(timer);
    timer = undefined;
    const lines = batch.take().map(asLine).join('');
    if (lines) writing = writing.then(() => appendFile(file, lines)).catch(onError);
    return writing;
  };
  const record = (patch: Patch): void => {
    batch.push(patch);
    timer ??= setTimeout(() => void flush(), FLUSH_MS);
  };
  session.on('patch', record);
  return () => {
    session.off('patch', record);
    return flush();
  };
}

export async function readTranscript(file: string, ended: boolean): Promise<Thread> {
  // What follows the last line end is a line that was cut off.
  const [first = '', ...patches] = (await readFile(file, 'utf8')).split('\n').slice(0, -1);
  const { version, thread } = JSON.parse(first) as { version: number; thread: Thread };
  if (version > VERSION) throw new Error(`${file} was written by a newer version of Parley.`);
  for (const line of patches) applyPatch(thread, JSON.parse(line) as Patch);
  if (ended) new Reducer(thread, () => {}).cancelUnfinished();
  return thread;
}

function asLine(value: object): string {
  return `${JSON.stringify(value)}\n`;
}
