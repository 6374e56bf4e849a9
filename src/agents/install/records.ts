// What is installed. Every install has a folder of its own, and one small file for each agent says which is in use.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { valueAt } from '../config/check.ts';
import type { InstalledAgent } from '../profiles/host.ts';
import { releaseSchema, type Release } from './release.ts';

export const RECORD_VERSION = 1;

/** `folder` lies beside the record, and `program` is relative to it. */
const copySchema = z.object({ release: releaseSchema, folder: z.string(), program: z.string() });
const recordSchema = z.object({ current: copySchema, previous: z.optional(copySchema) });

export type Copy = z.infer<typeof copySchema>;
export type InstallRecord = z.infer<typeof recordSchema>;

export function agentFolder(storage: string, id: Release['id']): string {
  return path.join(storage, 'agents', id);
}

export function recordFile(storage: string, id: Release['id']): string {
  return path.join(agentFolder(storage, id), 'installed.json');
}

export function storedIds(storage: string): string[] {
  try {
    return readdirSync(agentFolder(storage, '')).sort();
  } catch {
    return [];
  }
}

/** A damaged record counts as none, so that installing again mends it. */
export function readRecord(storage: string, id: string): InstallRecord | 'newer' | undefined {
  let stored: unknown;
  try {
    stored = JSON.parse(readFileSync(recordFile(storage, id), 'utf8'));
  } catch {
    return undefined;
  }
  return Number(valueAt(stored, 'version')) > RECORD_VERSION ? 'newer' : recordSchema.safeParse(stored).data;
}

/** Read afresh each time, because another window may have changed them. */
export function installRecords(storage: string): Map<string, InstallRecord> {
  const records = new Map<string, InstallRecord>();
  for (const id of storedIds(storage)) {
    const record = readRecord(storage, id);
    if (typeof record === 'object') records.set(id, record);
  }
  return records;
}

export function installedAgents(storage: string): InstalledAgent[] {
  return [...installRecords(storage).values()].map(({ current }) => agentOf(storage, current));
}

export function agentOf(storage: string, { release, folder, program }: Copy): InstalledAgent {
  const { id, name, args, env } = release;
  return { id, name, command: path.join(agentFolder(storage, id), folder, program), args, env };
}
