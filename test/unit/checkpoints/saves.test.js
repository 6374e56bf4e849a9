// What the user saves while a turn runs.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Span } from '../../../src/jobs/checkpoints/span.ts';
import { UserEdits } from '../../../src/jobs/checkpoints/user-edits.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { readState } from '../../../src/snapshots/files.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { readFile } from '../../../src/snapshots/trees.ts';
import { gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';

const lines = (changes = {}) => Array.from({ length: 8 }, (_, n) => `${changes[n] ?? n}\n`).join('');

async function folderWith(files, dir = gitRepository(files)) {
  const store = await openStore(tempFolder(), dir);
  const edits = new UserEdits(store);
  let span;
  return {
    dir,
    agent: (path, text) => writeFiles(dir, { [path]: text }),
    user: async (path, text) => {
      const was = await readState(dir, path);
      writeFiles(dir, { [path]: text });
      edits.note(path, was, await readState(dir, path));
    },
    begin: async (meanwhile) => {
      const before = await capture(store);
      await meanwhile?.();
      span = new Span(store, before, 0, 'turn', edits);
    },
    /** Each listed file, with what an undo would make of it and any doubt. */
    end: async (meanwhile) => {
      edits.during = 'second';
      const after = await capture(store);
      await meanwhile?.();
      const undone = ({ before, files }) =>
        files.map(async ({ path, doubt }) => [path, (await readFile(store, before.tree, path))?.toString(), doubt]);
      return Promise.all((await span.end(after)).flatMap(undone));
    },
  };
}

describe('a save during a turn', () => {
  it('can be brought back when the agent puts the file back, or deletes a new one', async () => {
    const { user, agent, begin, end } = await folderWith({ a: lines() });
    await begin();
    await user('a', lines({ 5: 'mine' }));
    await user('notes', 'mine\n');
    agent('a', lines());
    agent('notes', null);
    assert.deepEqual(await end(), [
      ['a', lines({ 5: 'mine' }), undefined],
      ['notes', 'mine\n', undefined],
    ]);
  });

  it('is nothing to list where checkpoints do not look', async () => {
    const { user, agent, begin, end } = await folderWith({ '.gitignore': '.env\n' });
    await begin();
    for (const path of ['.env', '.git/COMMIT_EDITMSG', '.git/MERGE_MSG']) await user(path, 'mine\n');
    agent('.git/MERGE_MSG', null);
    assert.deepEqual(await end(), []);
  });

  it('stays the user’s but for the lines that build on the agent’s', async () => {
    const { user, agent, begin, end } = await folderWith({ a: lines() });
    await begin();
    agent('a', lines({ 1: 'agent' }));
    await user('a', lines({ 1: 'agent, mended' }));
    await user('a', lines({ 1: 'agent, mended', 6: 'mine' }));
    assert.deepEqual(await end(), [['a', lines({ 6: 'mine' }), 'edited']]);
  });

  it('gets a step of its own if it builds on the agent’s lines and the agent writes over it', async () => {
    const { user, agent, begin, end } = await folderWith({ a: lines() });
    await begin();
    agent('new', lines());
    await user('new', lines({ 6: 'mine' }));
    agent('new', lines({ 1: 'agent' }));
    assert.deepEqual(await end(), [
      ['new', undefined, 'edited'],
      ['new', lines({ 6: 'mine' }), undefined],
    ]);
  });

  it('is never the agent’s, whichever of them each checkpoint happens to see', async () => {
    const saves = fc.integer({ min: 0, max: 2 });
    const property = fc.asyncProperty(fc.tuple(saves, saves, saves, saves, saves), async (counts) => {
      const { dir, user, agent, begin, end } = await folderWith({}, tempFolder({ a: lines(), b: lines() }));
      const type = async (times) => {
        for (let n = 0; n < times; n++)
          for (const path of ['a', 'b']) await user(path, readText(dir, path).replace('6', '6x'));
      };
      await type(counts[0]);
      await begin(() => type(counts[1]));
      await type(counts[2]);
      agent('a', readText(dir, 'a').replace('1', 'agent'));
      await type(counts[3]);
      const mine = readText(dir, 'b');
      assert.deepEqual(await end(() => type(counts[4])), [['a', mine, undefined]]);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});
