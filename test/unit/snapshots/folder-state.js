import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { openStore } from '../../../src/snapshots/store.ts';
import { listFiles } from '../../../src/snapshots/trees.ts';
import { tempFolder } from '../../support/folders.js';

export const storeFor = (folder) => openStore(tempFolder(), folder);

export const pathsIn = async (store, tree) => (await listFiles(store, tree)).map(({ path }) => path);

/** Every file below `dir` with its mode and bytes, and with `times` also when it was last touched. */
export function stateOf(dir, { times = false } = {}, prefix = '', state = {}) {
  for (const name of readdirSync(join(dir, prefix)).sort()) {
    const file = join(dir, prefix, name);
    const info = lstatSync(file);
    if (info.isDirectory()) stateOf(dir, { times }, `${prefix}${name}/`, state);
    else if (info.isSymbolicLink()) state[prefix + name] = `-> ${readlinkSync(file)}`;
    else {
      const stamp = times ? ` ${info.ctimeMs}` : '';
      state[prefix + name] = `${(info.mode & 0o777).toString(8)}${stamp} ${readFileSync(file, 'latin1')}`;
    }
  }
  return state;
}
