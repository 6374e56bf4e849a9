import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { capture } from '../../../src/snapshots/capture.ts';
import { compare } from '../../../src/snapshots/compare.ts';
import { createCopy, removeCopy, reserveCopy } from '../../../src/snapshots/copies.ts';
import { filterTree } from '../../../src/snapshots/filter.ts';
import { hold, prune, release } from '../../../src/snapshots/prune.ts';
import { readFile } from '../../../src/snapshots/trees.ts';
import { git, gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { pathsIn, stateOf, storeFor } from './folder-state.js';

const filesOf = (dir) => Object.entries(stateOf(dir)).filter(([path]) => !path.startsWith('.git/'));

async function borrowCopy(store, tree) {
  const copy = await reserveCopy(store);
  await copy.fill(tree);
  return copy;
}

describe('copies', () => {
  it('filters out named files and links that could lead outside, as the tree changes', async () => {
    const dir = tempFolder({ 'a/.env': 'secret', 'a/b.txt': '' });
    const links = { 'a/up': '..', 'a/in': '../a/b.txt', 'a/out': '../../x', chain: 'a/up/../x', root: '/' };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(dir, path));
    const store = await storeFor(dir);
    const isSecret = (path) => path.endsWith('.env');
    const first = await filterTree(store, (await capture(store)).tree, isSecret);
    assert.deepEqual(await pathsIn(store, first.tree), ['a/b.txt', 'a/in', 'a/up']);
    writeFiles(dir, { 'a/.env': null, 'b.env': '' });
    const second = await filterTree(store, (await capture(store)).tree, isSecret);
    assert.deepEqual(second, { tree: first.tree, removed: ['a/out', 'b.env', 'chain', 'root'] });
  });

  it('lends a copy to one user at a time, and again without what was written there', async () => {
    const dir = gitRepository({ '.gitattributes': '* eol=crlf\n', '.gitignore': '*.log\n', a: 'a\n', 'b/c': 'c\n' });
    const store = await storeFor(dir);
    const first = await borrowCopy(store, (await capture(store)).tree);
    assert.deepEqual(filesOf(first.dir), filesOf(dir));
    assert.equal(git(first.dir, 'count-objects'), '0 objects, 0 kilobytes');
    writeFiles(first.dir, { a: 'x\n', 'b/c': null, 'stray.log': '', '.git/hooks/pre-commit': '' });
    await first.release();

    writeFiles(dir, { a: null, 'a/in': 'new\n', 'b/c': 'changed\n' });
    const { tree } = await capture(store);
    const both = await Promise.all([borrowCopy(store, tree), borrowCopy(store, tree)]);
    assert.equal(both.filter((copy) => copy.dir === first.dir).length, 1);
    for (const copy of both) assert.deepEqual(filesOf(copy.dir), filesOf(dir));
    assert.ok(!existsSync(join(first.dir, '.git/hooks')));
    await Promise.all(both.map((copy) => copy.release()));
    assert.deepEqual(filesOf(first.dir), filesOf(dir));
    await prune(store);
    assert.equal(readdirSync(join(store.dir, 'copies')).length, 1);
  });

  it('lends a folder before its files, and keeps to it when the old files cannot be built on', async () => {
    const dir = tempFolder({ old: 'old' });
    const store = await storeFor(dir);
    const first = await borrowCopy(store, (await capture(store)).tree);
    await first.release();
    await (await reserveCopy(store)).release();
    const home = join(first.dir, '..');
    const marker = readdirSync(home).find((name) => name.startsWith('idle-'));
    writeFiles(home, { [marker]: null, [`idle-${'1'.repeat(40)}`]: '' });

    writeFiles(dir, { old: null, new: 'new' });
    const second = await reserveCopy(store);
    await second.fill((await capture(store)).tree);
    assert.deepEqual([second.dir, filesOf(second.dir)], [first.dir, filesOf(dir)]);
    await second.release();
  });

  it('makes a lasting copy that is a clean repository of its own, and captures it', async () => {
    const dir = gitRepository({ 'kept.log': 'tracked\n', 'a.txt': 'a\r\n' });
    writeFiles(dir, { '.gitignore': '*.log\n', '.gitattributes': '* text=auto\n' });
    const store = await storeFor(dir);
    const { tree } = await capture(store);
    const copy = join(tempFolder(), 'copy');
    await createCopy(store, tree, copy);
    assert.equal(git(copy, 'status', '--porcelain') + git(copy, 'fsck'), '');
    writeFiles(copy, { 'a.txt': 'b\r\n', 'run.log': '' });
    const changes = await compare(store, tree, (await capture(store, copy)).tree);
    assert.deepEqual(
      changes.map(({ path }) => path),
      ['a.txt'],
    );
    assert.equal(readText(dir, 'a.txt'), 'a\r\n');
    await removeCopy(store, copy);
    assert.ok(!existsSync(copy));
  });
});

describe('pruning', () => {
  it('drops the oldest trees past the age or the cap, but not a held one', async () => {
    const dir = tempFolder();
    const store = await storeFor(dir);
    await capture(store);
    const trees = [];
    for (const days of [50, 40, 3, 2, 1]) {
      writeFiles(dir, { data: randomBytes(50_000) });
      const { tree } = await capture(store);
      const then = new Date(Date.now() - days * 86_400_000);
      utimesSync(join(store.dir, 'used', tree), then, then);
      trees.push(tree);
    }
    const kept = () => Promise.all(trees.map((tree) => readFile(store, tree, 'data').then(Boolean, () => false)));
    const limits = { maxAge: 30 * 86_400_000, maxBytes: 1e9, grace: 0 };
    await hold(store, 'job', [trees[0]]);
    await prune(store, limits);
    assert.deepEqual(await kept(), [true, false, true, true, true]);
    await release(store, 'job');
    await prune(store, { ...limits, maxBytes: 120_000 });
    assert.deepEqual(await kept(), [false, false, false, true, true]);
    rmSync(join(dir, 'data'));
    assert.equal((await capture(store)).tree, store.emptyTree);
  });
});
