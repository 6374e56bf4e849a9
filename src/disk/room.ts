import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { notWritten } from './replace-file.ts';

/** For a write that the editor makes. It saves in place, and on a full disk cuts the file short without a word. */
export async function requireRoom(file: string, bytes: number): Promise<void> {
  for (let place = file; place !== dirname(place);) {
    place = dirname(place);
    const disk = await statfs(place).catch(() => undefined);
    if (!disk) continue;
    const free = (process.getuid?.() === 0 ? disk.bfree : disk.bavail) * disk.bsize;
    // Some network disks report no size at all.
    if (disk.blocks > 0 && free < bytes) throw notWritten(file, { code: 'ENOSPC' });
    return;
  }
}
