// Changes what is installed. The only step that counts is one rename of the record, so a failed or killed install
// leaves the old version in use, and windows need no lock.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isRunning } from '../../disk/is-running.ts';
import { replaceFile } from '../../disk/replace-file.ts';
import { configFailure } from '../config/check.ts';
import { agentFolder, readRecord, RECORD_VERSION, recordFile, storedIds } from './records.ts';
import type { Copy, InstallRecord } from './records.ts';
import type { Release } from './release.ts';

/** Beside a folder while it is being filled. */
const BUSY = '.busy';

export function recordOf(storage: string, id: string): InstallRecord | undefined {
  const record = readRecord(storage, id);
  if (record === 'newer') throw newerFormat(id);
  return record;
}

function newerFormat(id: string): Error {
  return configFailure(`"${id}" was installed by a newer version of Parley.`, 'Update Parley to change it.', []);
}

/** Has `fill` put the release in a new folder and name its program there, then switches to that copy. */
export async function addCopy(
  storage: string,
  release: Release,
  fill: (folder: string) => Promise<string>,
): Promise<void> {
  const before = recordOf(storage, release.id);
  const name = `${release.version}-${process.pid}-${randomBytes(3).toString('hex')}`;
  // Filled where it will stay: Python environments hold their own absolute path.
  const folder = path.join(agentFolder(storage, release.id), name);
  await sweep(storage);
  await mkdir(path.dirname(folder), { recursive: true });
  await writeFile(folder + BUSY, '');
  try {
    await mkdir(folder);
    const current: Copy = { release, folder: name, program: path.relative(folder, await fill(folder)) };
    const now = recordOf(storage, release.id);
    if (now?.current.release.version !== release.version) await write(storage, { current, previous: now?.current });
    // Otherwise this is a repair, unless another window got there first: its copy may be running already.
    else if (now.current.folder === before?.current.folder) await write(storage, { ...now, current });
  } finally {
    await rm(folder + BUSY, { force: true });
    await sweep(storage);
  }
}

/** Swaps the version in use with the one before it. */
export async function rollBack(storage: string, id: string): Promise<Release> {
  const { current, previous } = recordOf(storage, id) ?? {};
  if (!previous) throw configFailure(`No earlier version of "${id}" is kept.`, undefined, []);
  await write(storage, { current: previous, previous: current });
  return previous.release;
}

export async function uninstall(storage: string, id: string): Promise<void> {
  if (readRecord(storage, id) === 'newer') throw newerFormat(id);
  await rm(recordFile(storage, id), { force: true });
  await sweep(storage);
}

function write(storage: string, record: InstallRecord): Promise<void> {
  const file = recordFile(storage, record.current.release.id);
  return replaceFile(file, JSON.stringify({ version: RECORD_VERSION, ...record }, null, 2));
}

/** Removes the copies that no record names and no living process is filling. */
async function sweep(storage: string): Promise<void> {
  for (const id of storedIds(storage)) {
    const home = agentFolder(storage, id);
    for (const name of await readdir(home).catch(() => [])) {
      const [, copy, owner] = /^(.+-(\d+)-[0-9a-f]{6})(?:\.busy)?$/.exec(name) ?? [];
      if (!copy || (existsSync(path.join(home, copy + BUSY)) && isRunning(Number(owner)))) continue;
      // Read after the marker: an installer writes its record before it takes the marker away.
      const record = readRecord(storage, id);
      // One that cannot be read just now, as under a virus scanner, may still name this copy.
      if (!record && existsSync(recordFile(storage, id))) break;
      if (record === 'newer' || name === record?.current.folder || name === record?.previous?.folder) continue;
      // Windows keeps a running program's files; a later sweep gets them.
      await rm(path.join(home, name), { recursive: true, force: true, maxRetries: 2 }).catch(() => {});
    }
  }
}
