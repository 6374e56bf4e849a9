import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { capture } from '../../../src/snapshots/capture.ts';
import { readState, writeFiles as write } from '../../../src/snapshots/files.ts';
import { applyHunks, hunksBetween, mergeText, splitLines } from '../../../src/snapshots/lines.ts';
import { mergeFile, readChanges } from '../../../src/snapshots/merge.ts';
import { readText, tempFolder, writeFiles } from '../../support/folders.js';
import { stateOf, storeFor } from './folder-state.js';

/** Runs `act` between two snapshots, and returns how to plan its undoing. */
async function around(dir, act) {
  const store = await storeFor(dir);
  const before = await capture(store);
  act();
  const after = await capture(store);
  const merge = async (change) => {
    const current = await readState(dir, change.path);
    return { path: change.path, current, ...mergeFile(change, current) };
  };
  return async () => Promise.all((await readChanges(store, after, before)).map(merge));
}

describe('merging text', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'd'), { maxLength: 8 })
    .map((each) => each.join(''));

  it('finds hunks that turn one text into the other, and takes a one-sided or shared change as it is', () => {
    const property = fc.property(text, text, (a, b) => {
      assert.equal(applyHunks(splitLines(a), hunksBetween(splitLines(a), splitLines(b))), b);
      for (const sides of [
        [a, b],
        [b, a],
        [b, b],
      ])
        assert.deepEqual(mergeText(a, ...sides), { text: b, marked: null });
    });
    fc.assert(property, { seed: 4, numRuns: 2000 });
  });

  it('never drops or joins a line that one side added, unless it reports a conflict', () => {
    const property = fc.property(text, text, text, (base, current, incoming) => {
      const { text: merged, marked } = mergeText(base, current, incoming);
      const [old, lines] = [splitLines(base), splitLines(merged)];
      const offered = [...splitLines(current), ...splitLines(incoming)];
      if (marked !== null) return;
      assert.ok(offered.every((line) => old.includes(line) || lines.includes(line)));
      assert.ok(lines.every((line) => offered.includes(line)));
    });
    fc.assert(property, { seed: 4, numRuns: 5000 });
  });

  it('takes a change of thousands of lines as one hunk, and still merges around it', () => {
    const many = 'x\n'.repeat(4000);
    assert.deepEqual(mergeText(`a\n${many}b\n`, `A\n${many}b\n`, 'a\nb\n'), { text: 'A\nb\n', marked: null });
  });

  it('merges changes on neighbouring lines, and marks those on the same line', () => {
    assert.deepEqual(mergeText('a\nb\n', 'A\nb\n', 'a\nB\n'), { text: 'A\nB\n', marked: null });
    assert.deepEqual(mergeText('a\r\nb\r\nc', 'A\r\nb\r\nx', 'a\r\nb\r\ny', { current: 'Mine', incoming: 'Rescue' }), {
      text: 'A\r\nb\r\ny',
      marked: 'A\r\nb\r\n<<<<<<< Mine\r\nx\r\n=======\r\ny\r\n>>>>>>> Rescue\r\n',
    });
  });
});

describe('restoring files', () => {
  it('brings back bytes, modes, links and folders exactly', async () => {
    const latin = Buffer.from('caf\xe9\r\n', 'latin1');
    const dir = tempFolder({ key: 'k', run: 'r', latin, bin: Buffer.from([0, 255]), file: 'f', 'folder/deep/a': 'a' });
    chmodSync(join(dir, 'key'), 0o600);
    chmodSync(join(dir, 'run'), 0o755);
    symlinkSync('key', join(dir, 'link'));
    const original = stateOf(dir);
    const plan = await around(dir, () => {
      for (const name of ['key', 'link', 'file', 'folder']) rmSync(join(dir, name), { recursive: true });
      writeFiles(dir, { latin: 'café\n', bin: 'text', link: 'plain', 'file/a/b': '', folder: '', 'new/deep/x': '' });
      chmodSync(join(dir, 'run'), 0o644);
    });
    await write(dir, await plan());
    assert.deepEqual(stateOf(dir), original);
    assert.ok(!existsSync(join(dir, 'new')));
  });

  it('reports conflicts, with markers where both sides are text', async () => {
    const dir = tempFolder({ text: 'one\n', bin: '\0a' });
    const plan = await around(dir, () => writeFiles(dir, { text: 'two\n', bin: '\0b', made: 'new\n' }));
    writeFiles(dir, { text: 'mine\n', bin: '\0c', made: 'new\nmine\n' });
    assert.deepEqual(
      (await plan()).map(({ path, conflict }) => [path, conflict.marked?.toString()]),
      [
        ['bin', undefined],
        ['made', undefined],
        ['text', '<<<<<<< Current\nmine\n=======\none\n>>>>>>> Incoming\n'],
      ],
    );
  });

  it('changes nothing if a file has moved on since the plan, or a link has taken a folder’s place', async () => {
    const dir = tempFolder({ a: 'a', 'sub/b': 'b' });
    const plan = await around(dir, () => writeFiles(dir, { a: 'A', 'sub/b': null }));
    const stale = await plan();
    writeFiles(dir, { 'sub/b': 'later' });
    await assert.rejects(write(dir, stale), /sub\/b has just changed/);
    assert.deepEqual(Object.keys(stateOf(dir)), ['a', 'sub/b']);

    const outside = tempFolder();
    rmSync(join(dir, 'sub'), { recursive: true });
    symlinkSync(outside, join(dir, 'sub'));
    await assert.rejects(write(dir, await plan()), /while sub is in its way/);
    assert.deepEqual([readText(dir, 'a'), stateOf(outside)], ['A', {}]);
  });
});
