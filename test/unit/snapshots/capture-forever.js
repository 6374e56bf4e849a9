// Stands for a second window on the same folder.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture } from '../../../src/snapshots/capture.ts';
import { openStore } from '../../../src/snapshots/store.ts';

const [storage, folder] = process.argv.slice(2);
const store = await openStore(storage, folder);
for (let round = 0; ; round++) {
  writeFileSync(join(folder, 'theirs'), `round ${round}`);
  await capture(store);
  console.log(round);
}
