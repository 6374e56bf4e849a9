// Stands in for an extension host that is killed just before one of the renames by which its work takes effect.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { task, fatal, storage, ...given } = JSON.parse(process.argv[2]);
for (const [owner, name] of [
  [fs.promises, 'rename'],
  [fs, 'renameSync'],
]) {
  const rename = owner[name];
  owner[name] = (from, to) => (to.endsWith(fatal) ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
}
syncBuiltinESMExports();

const { Decisions } = await import('../../../src/jobs/checkpoints/decisions.ts');
const { capture } = await import('../../../src/snapshots/capture.ts');
const { openStore } = await import('../../../src/snapshots/store.ts');
const { fakeDesk } = await import('../checkpoints/desk.js');

const decisions = new Decisions(storage);
const tasks = {
  checkpoint: async ({ dir }) => capture(await openStore(storage, dir)),
  undo: ({ id }) => decisions.undo([{ id }], fakeDesk()),
  apply: async ({ dir, from, to }) =>
    decisions.apply(await openStore(storage, dir), from, to, fakeDesk(), '', async ({ id }) => fs.writeSync(1, id)),
  async install({ url }) {
    const { installer } = await import('../../support/installing.js');
    await installer({ url }, { storage }).install('tool');
  },
};
await tasks[task](given);
