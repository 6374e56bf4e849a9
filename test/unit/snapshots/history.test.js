import assert from 'node:assert/strict';
import { chmodSync, chownSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { baseline } from '../../../src/snapshots/baseline.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { compare } from '../../../src/snapshots/compare.ts';
import { treeOfCommit, treeOfIndex } from '../../../src/snapshots/history.ts';
import { prune } from '../../../src/snapshots/prune.ts';
import { resolveTarget } from '../../../src/snapshots/review-target.ts';
import { readFile } from '../../../src/snapshots/trees.ts';
import { commitFiles, git, gitRepository, tempFolder, writeFiles } from '../../support/folders.js';
import { pathsIn, stateOf, storeFor } from './folder-state.js';

async function uncommitted(store) {
  const snapshot = await capture(store);
  const changes = await compare(store, await baseline(store, snapshot, 'HEAD'), snapshot.tree);
  return changes.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
}

describe('trees from the user’s repository', () => {
  it('takes what is staged, not what is on disk, also before the first commit and below the root', async () => {
    const dir = tempFolder({ 'app/a.txt': 'bug\n', 'top.txt': '' });
    git(dir, 'init');
    git(dir, 'add', '.');
    writeFiles(dir, { 'app/a.txt': 'fix\n', 'app/later.txt': '' });
    git(dir, 'add', '-N', 'app/later.txt');
    const store = await storeFor(join(dir, 'app'));
    const staged = await treeOfIndex(store);
    assert.deepEqual(await pathsIn(store, staged), ['a.txt']);
    assert.equal(String(await readFile(store, staged, 'a.txt')), 'bug\n');
    git(dir, 'commit', '-m', 'First');
    assert.equal(await treeOfCommit(store, 'HEAD'), staged);
    await assert.rejects(treeOfCommit(store, '--all'), /no commit "--all"/);
    git(dir, 'rm', '--cached', 'app/a.txt');
    assert.equal(await treeOfIndex(store), store.emptyTree);
  });

  it('gives each change its own patch, through renames and changes of kind', async () => {
    const dir = gitRepository({
      'a.txt': 'x\rdiff --git a b\n',
      kind: 'file\n',
      'old.txt': 'one\ntwo\nthree\n',
      z: '',
    });
    const store = await storeFor(dir);
    writeFiles(dir, { 'a.txt': 'y\n', kind: null, 'old.txt': null, 'né.txt': 'one\ntwo\nthree\n', z: 'last\n' });
    symlinkSync('a.txt', join(dir, 'kind'));
    const { tree } = await capture(store);
    const changes = await compare(store, await treeOfCommit(store, 'HEAD'), tree, { renames: true, patch: true });
    assert.deepEqual(
      changes.map(({ path, oldPath, change, kind, added }) => [path, oldPath, change, kind, added]),
      [
        ['a.txt', undefined, 'modified', 'file', 1],
        ['kind', undefined, 'modified', 'link', 1],
        ['né.txt', 'old.txt', 'renamed', 'file', 0],
        ['z', undefined, 'modified', 'file', 1],
      ],
    );
    for (const { path, patch } of changes) assert.ok(patch.split('\n')[0].endsWith(` b/${path}`), patch);
  });

  it('shows no change for converted line ends or a sparse checkout', async () => {
    const dir = gitRepository({ 'a.txt': 'one\ntwo\n', 'b.txt': 'one\ntwo\n', 'far/c.txt': 'c\n' });
    git(dir, 'config', 'core.autocrlf', 'true');
    writeFiles(dir, { 'a.txt': null, 'b.txt': null });
    git(dir, 'checkout', '.');
    git(dir, 'sparse-checkout', 'set', '--cone');
    writeFiles(dir, { 'b.txt': 'one\r\n2\r\n', 'new.txt': 'new\n' });
    assert.deepEqual(await uncommitted(await storeFor(dir)), ['b.txt +1 -1', 'new.txt +1 -0']);
  });

  it('works with what a partial clone has, fetches nothing, and says when that is too little', async () => {
    const origin = gitRepository({ 'a.txt': 'one\n', 'far/c.txt': 'c\n' });
    commitFiles(origin, { 'a.txt': 'two\n' });
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    const dir = tempFolder();
    git(dir, 'clone', '--filter=blob:none', '--sparse', pathToFileURL(origin).href, '.');
    commitFiles(dir, { 'a.txt': 'three\n' });
    writeFiles(dir, { 'a.txt': 'four\n' });
    const before = stateOf(dir, { times: true });
    const store = await storeFor(dir);
    assert.deepEqual(await uncommitted(store), ['a.txt +1 -1']);
    const { after } = await resolveTarget(store, { kind: 'commit' });
    assert.deepEqual(await pathsIn(store, after), ['a.txt']);
    await assert.rejects(resolveTarget(store, { kind: 'commit', commit: 'HEAD~' }), /partial clone has not fetched/);
    await prune(store);
    assert.deepEqual(stateOf(dir, { times: true }), before);
  });

  it('works in a SHA-256 repository', async () => {
    const dir = tempFolder();
    git(dir, 'init', '--object-format=sha256');
    commitFiles(dir, { 'a.txt': 'one\n' });
    writeFiles(dir, { 'a.txt': 'two\n' });
    const store = await storeFor(dir);
    assert.deepEqual(await uncommitted(store), ['a.txt +1 -1']);
    assert.equal(await treeOfIndex(store), await treeOfCommit(store, 'HEAD'));
  });

  it('takes checkpoints of a repository that git does not trust, and says why it has no history', async function () {
    if (process.getuid?.() !== 0) this.skip();
    const dir = gitRepository({ 'a.txt': '' });
    chownSync(dir, 1234, 1234);
    const store = await storeFor(dir);
    assert.deepEqual(await pathsIn(store, (await capture(store)).tree), ['a.txt']);
    await assert.rejects(resolveTarget(store, { kind: 'working-tree' }), /safe\.directory/);
  });

  it('compares a submodule by its files, in a linked worktree too', async () => {
    const dir = gitRepository({ 'a.txt': '' });
    git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', gitRepository({ x: 'x\n', y: 'y\n' }), 'sub');
    git(dir, 'commit', '-m', 'Add a submodule');
    writeFiles(dir, { 'sub/x': 'changed\n' });
    assert.deepEqual(await uncommitted(await storeFor(dir)), ['sub/x +1 -1']);
    const linked = join(tempFolder(), 'linked');
    git(dir, 'worktree', 'add', linked);
    assert.deepEqual(await uncommitted(await storeFor(linked)), []);
  });

  it('neither touches the repository nor runs its programs, and outlives it', async () => {
    const dir = gitRepository({ 'a.txt': 'one\n', 'b.txt': 'b\n', '.gitattributes': '*.txt filter=spy diff=spy\n' });
    commitFiles(dir, { 'a.txt': 'two\n' });
    writeFiles(dir, { 'a.txt': 'stashed\n' });
    git(dir, 'stash');
    const ran = join(tempFolder(), 'ran');
    const spy = join(dir, '.git/hooks/post-index-change');
    writeFiles(dir, { 'a.txt': 'six\n', '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${ran}\n` });
    chmodSync(spy, 0o755);
    const keys = ['core.fsmonitor', 'filter.spy.clean', 'filter.spy.smudge', 'diff.spy.textconv', 'diff.external'];
    for (const key of keys) git(dir, 'config', key, spy);
    git(dir, 'config', 'filter.spy.required', 'true');
    const before = stateOf(dir, { times: true });

    const store = await storeFor(dir);
    assert.deepEqual(await uncommitted(store), ['a.txt +1 -1']);
    const trees = [await treeOfCommit(store, 'HEAD~'), await treeOfIndex(store), (await capture(store)).tree];
    assert.deepEqual(stateOf(dir, { times: true }), before);
    assert.ok(!existsSync(ran));

    rmSync(join(dir, '.git'), { recursive: true });
    const texts = await Promise.all(trees.map(async (tree) => String(await readFile(store, tree, 'a.txt'))));
    assert.deepEqual(texts, ['one\n', 'two\n', 'six\n']);
  });
});
