// Copies objects out of the user's repository, so that the store never depends on them.
import { join } from 'node:path';
import { terminated } from './git.ts';
import type { Store } from './store.ts';

/** Git searches its packs anew for each object that it misses, so beyond this it is quicker to list all that it has. */
const FEW_OBJECTS = 500;

/** Only commands that read get objects on loan: one that writes would touch those that it finds there. */
export function onLoan(objectsDir: string): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objectsDir) };
}

export async function missingAmong(store: Store, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const check = ['cat-file', '--batch-check=%(objectname)', '--buffer'];
  const answers = await (ids.length > FEW_OBJECTS
    ? store.git.lines([...check, '--batch-all-objects', '--unordered'])
    : store.git.lines(check, { input: terminated(ids, '\n') }));
  const present = new Set(answers);
  return ids.filter((id) => !present.has(id));
}

/** Takes them over as they are compressed, where they are packed. What they refer to is not followed. */
export async function copyObjects(store: Store, objectsDir: string, ids: string[]): Promise<void> {
  const input = terminated(await missingAmong(store, ids), '\n');
  const pack = ['pack-objects', '--quiet', '--window=0', join('objects', 'pack', 'pack')];
  if (input) await store.git.run(pack, { input, env: onLoan(objectsDir) });
}
