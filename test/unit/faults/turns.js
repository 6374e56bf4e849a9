import { saveChangeSet } from '../../../src/jobs/checkpoints/change-set.ts';
import { Span } from '../../../src/jobs/checkpoints/span.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { writeFiles } from '../../support/folders.js';

/** Writes `files` as an agent's turn would, and returns its change set. */
export async function turnThatWrites(storage, dir, files) {
  const store = await openStore(storage, dir);
  const span = new Span(store, await capture(store), 0, 'turn');
  writeFiles(dir, files);
  const [set] = await span.end(await capture(store));
  await saveChangeSet(storage, set);
  return set;
}
