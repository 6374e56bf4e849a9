import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { notWritten } from './replace-file.ts';

/** Makes a private folder, and those above it. Node's recursive `mkdir` would call a read-only disk a missing file. */
export async function makeFolder(dir: string): Promise<void> {
  if (existsSync(dir)) return;
  if (dirname(dir) !== dir) await makeFolder(dirname(dir));
  await mkdir(dir, 0o700).catch((error: unknown) => {
    if (!existsSync(dir)) throw notWritten(dir, error);
  });
}
