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
}

export function runningDir(storage: string): string {
  return join(storage, 'checkpoints-running');
}

function noteFile(storage: string, sessionId: string): string {
  return join(runningDir(storage), `${digest(sessionId)}.json`);
}

export async function noteStart(storage: string, sessionId: string, open: Span[]): Promise<void> {
  const spans = open.map(({ store, before, prompt }) => ({ folder: store.folder, before, prompt }));
  const note: Note = { pid: process.pid, folders: spans.map(({ folder }) => folder), spans };
  await makeFolder(runningDir(storage));
  await writeRecord(noteFile(storage, sessionId), note);
}

export async function noteEnd(storage: string, sessionId: string, ended: Span[]): Promise<void> {
  const note: Note = {
    pid: process.pid,
    folders: ended.map(({ store }) => store.folder),
    ended: Date.now(),
    spans: [],
  };
  await writeRecord(noteFile(storage, sessionId), note);
}

/** The spans of this chat that a window, now gone, never ended. */
export async function interruptedSpans(storage: string, sessionId: string): Promise<Note['spans']> {
  const note = await readRecord<Note>(noteFile(storage, sessionId));
  // In a container, the next extension host may well get the id of the last.
  return !note || (note.pid !== process.pid && isRunning(note.pid)) ? [] : note.spans;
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
