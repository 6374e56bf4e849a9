// A copy of a folder that lasts as long as one session.
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type * as api from '../../api.d.ts';
import { capture } from '../../snapshots/capture.ts';
import { changesBetween, compare } from '../../snapshots/compare.ts';
import { createCopy, removeCopy, removeFolder } from '../../snapshots/copies.ts';
import { openStore } from '../../snapshots/store.ts';

export interface ScratchCopy {
  dir: string;
  /** The folder that it is a copy of, with links resolved. */
  original: string;
  changes(): Promise<api.RunResult['changes']>;
  remove(): Promise<void>;
}

/** It lies in the system's temporary folder, which clears away one that a crash leaves behind. */
export async function scratchCopy(storage: string, folder: string): Promise<ScratchCopy> {
  const store = await openStore(storage, folder);
  const home = await realpath(await mkdtemp(join(tmpdir(), 'parley-')));
  const dir = join(home, basename(store.folder));
  const remove = (): Promise<void> => removeCopy(store, dir).finally(() => removeFolder(home));
  try {
    await createCopy(store, (await capture(store)).tree, dir);
    const base = await capture(store, dir);
    const changes = async (): Promise<api.RunResult['changes']> => {
      const now = await capture(store, dir);
      const seen = new Set((await changesBetween(store, base, now)).map(({ path }) => path));
      const all = await compare(store, base.tree, now.tree, { patch: true });
      return all.filter(({ path }) => seen.has(path)).map(({ path, patch }) => ({ path, patch }));
    };
    return { dir, original: await realpath(folder), changes, remove };
  } catch (error) {
    await remove();
    throw error;
  }
}
