// A note on disk for each chat whose agent is at work. It lets other windows know, and outlives a crash.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isRunning } from '../../disk/is-running.ts';
import { makeFolder } from '../../disk/make-folder.ts';
import { digest, inBatches, namesIn, readRecord, writeRecord } from '../../snapshots/disk.ts';
import type { Snapshot } from '../../snapshots/snapshot.ts';
import { overlap } from './coverage.ts';
import type { Span } from './span.ts';

interface Note {
  pid: number;
  folders: string[];
  /** When the work ended, in epoch ms. */
  ended?: number;
  spans: { folder: string; before: Snapshot; prompt: number }[];
  /** Change sets that were listed as the session closed. A closing window no longer stores its own state. */
  lastSets?: string[];
}

export function runningDir(storage: string): string {
  return join(storage, 'checkpoints-running');
}

function noteFile(storage: string, sessionId: string): string {
  return join(runningDir(storage), `${digest(sessionId)}.json`);
}

export async function noteStart(storage: string, sessionId: string, open: Span[], lastSets: string[]): Promise<void> {
  const spans = open.map(({ store, before, prompt }) => ({ folder: store.folder, before, prompt }));
  const note: Note = { pid: process.pid, folders: spans.map(({ folder }) => folder), spans, lastSets };
  await makeFolder(runningDir(storage));
  await writeRecord(noteFile(storage, sessionId), note);
}

export async function noteEnd(storage: string, sessionId: string, ended: Span[], lastSets: string[]): Promise<void> {
  const note: Note = {
    pid: process.pid,
    folders: ended.map(({ store }) => store.folder),
    ended: Date.now(),
    spans: [],
    lastSets,
  };
  await writeRecord(noteFile(storage, sessionId), note);
}

/**
 * What the session's last window left: the spans that it never ended, and the change sets that it listed as it went.
 * Null while that window is still at work.
 */
export async function leftBehind(storage: string, sessionId: string): Promise<Pick<Note, 'spans' | 'lastSets'> | null> {
  const note = await readRecord<Note>(noteFile(storage, sessionId));
  if (!note) return { spans: [] };
  // In a container, the next extension host may well get the id of the last.
  return !note.ended && note.pid !== process.pid && isRunning(note.pid) ? null : note;
}

export async function dropNote(storage: string, sessionId: string): Promise<void> {
  await rm(noteFile(storage, sessionId), { force: true });
}

export async function sharedWithWindow(storage: string, { store, started }: Span): Promise<boolean> {
  const names = (await namesIn(runningDir(storage))).filter((name) => name.endsWith('.json'));
  const notes = await inBatches(names, (name) => readRecord<Note>(join(runningDir(storage), name)).catch(() => null));
  return notes.some(
    (note) =>
      note &&
      note.pid !== process.pid &&
      note.folders.some((folder) => overlap(folder, store.folder)) &&
      (note.ended ? note.ended >= started : isRunning(note.pid)),
  );
}
