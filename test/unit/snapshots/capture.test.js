import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { capture } from '../../../src/snapshots/capture.ts';
import { changesBetween, compare } from '../../../src/snapshots/compare.ts';
import { obstacleAbove } from '../../../src/snapshots/files.ts';
import { findGit } from '../../../src/snapshots/git.ts';
import { whyNotRestorable } from '../../../src/snapshots/ignore.ts';
import { leftOutReason, MAX_FILE_BYTES } from '../../../src/snapshots/snapshot.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { editTree, listFiles, MODE, readFile } from '../../../src/snapshots/trees.ts';
import { commitFiles, git, gitRepository, tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/until.js';
import { pathsIn, storeFor } from './folder-state.js';

const captured = async (store) => pathsIn(store, (await capture(store)).tree);

describe('capture', () => {
  it('takes a folder with no repository, with odd names, and follows its changes', async () => {
    const names = ['-dash', ':colon', '[x]*.txt', 'line\nbreak', 'q"uo\\te', 'sp ace/é 日本.txt', 'tab\there'];
    const dir = tempFolder({ ...Object.fromEntries(names.map((name) => [name, name])), '.gitignore': '*.log\n' });
    writeFiles(dir, { 'a.log': '' });
    const store = await storeFor(dir);
    const before = await capture(store);
    assert.deepEqual((await pathsIn(store, before.tree)).sort(), ['.gitignore', ...names].sort());
    for (const name of names) assert.equal(String(await readFile(store, before.tree, name)), name);
    assert.deepEqual(await capture(store), before);

    writeFiles(dir, { '-dash': null, ':colon': 'one\ntwo\n', 'new/bin': Buffer.from([0, 1]) });
    const changes = await compare(store, before.tree, (await capture(store)).tree);
    assert.deepEqual(
      changes.map(({ path, change, added, removed, binary }) => [path, change, added, removed, binary]),
      [
        ['-dash', 'deleted', 0, 1, false],
        [':colon', 'modified', 2, 1, false],
        ['new/bin', 'added', 0, 0, true],
      ],
    );
  });

  it('keeps exact bytes whatever the attributes and GIT_ variables say', async () => {
    const dir = gitRepository({ '.gitattributes': '* text=auto eol=lf ident\n*.u working-tree-encoding=UTF-16\n' });
    const files = { 'crlf.txt': Buffer.from('a\r\n$Id: x $\r\n'), 'wide.u': Buffer.from('\ufeffhi\n', 'utf16le') };
    writeFiles(dir, files);
    Object.assign(process.env, { GIT_DIR: '/nowhere', GIT_INDEX_FILE: join(dir, 'stray'), GIT_GLOB_PATHSPECS: '1' });
    try {
      const store = await storeFor(dir);
      const { tree, head } = await capture(store);
      for (const [path, bytes] of Object.entries(files)) assert.deepEqual(await readFile(store, tree, path), bytes);
      assert.ok(head);
      assert.ok(!existsSync(join(dir, 'stray')));
    } finally {
      for (const name of ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_GLOB_PATHSPECS']) delete process.env[name];
    }
  });

  it('takes ignored files that are tracked, and knows what it left out', async () => {
    const dir = gitRepository({ 'build/kept.js': 'kept', 'huge.bin': 'small' });
    writeFiles(dir, { '.gitignore': 'build/\nnode_modules\n', 'build/out.js': '', 'node_modules/x/y.js': '' });
    writeFiles(dir, { '.git/info/exclude': 'mine.txt\n', 'mine.txt': '' });
    const store = await storeFor(dir);
    const before = await capture(store);
    assert.deepEqual(await pathsIn(store, before.tree), ['.gitignore', 'build/kept.js', 'huge.bin']);

    truncateSync(join(dir, 'huge.bin'), MAX_FILE_BYTES + 1);
    writeFiles(dir, { 'build/kept.js': null });
    const after = await capture(store);
    const expected = {
      'build/out.js': 'ignored',
      'node_modules/x/y.js': 'ignored',
      'mine.txt': 'ignored',
      'huge.bin': 'large',
      'build/kept.js': null,
      'not/yet.txt': null,
    };
    for (const [path, reason] of Object.entries(expected)) {
      assert.equal(leftOutReason(after, path), reason, path);
      assert.equal(await whyNotRestorable(store, join(dir, path)), reason, path);
    }
    const changes = await changesBetween(store, before, after);
    assert.deepEqual(
      changes.map(({ path }) => path),
      ['build/kept.js'],
    );

    symlinkSync(tempFolder(), join(dir, 'away'));
    for (const path of ['away/x', '../x', '.git/config']) assert.equal(await whyNotRestorable(store, path), 'outside');
    assert.equal(await whyNotRestorable(store, 'build/new/deep.js'), 'ignored');
    writeFiles(dir, { 'build/kept.js': 'back' });
    assert.ok((await captured(store)).includes('build/kept.js'));
  });

  it('follows ignore rules as they change, and takes neither side for a creation or deletion', async () => {
    const dir = gitRepository({ '.gitignore': '.env\n' });
    writeFiles(dir, { '.env': 'secret', 'out/a.js': '', 'venv/.gitignore': '*', 'venv/lib.py': '' });
    const store = await storeFor(dir);
    const before = await capture(store);
    writeFiles(dir, { '.gitignore': 'out\n', 'venv/.gitignore': null });
    const after = await capture(store);
    assert.deepEqual(await pathsIn(store, after.tree), ['.env', '.gitignore', 'venv/lib.py']);
    assert.deepEqual(
      (await changesBetween(store, before, after)).map(({ path }) => path),
      ['.gitignore'],
    );
  });

  it('goes into nested repositories, each with its own rules', async () => {
    const dir = gitRepository({ '.gitignore': '*.js\n' });
    writeFiles(dir, { 'inner/.gitignore': '*.tmp\n' });
    git(join(dir, 'inner'), 'init');
    commitFiles(join(dir, 'inner'), { 'a.js': 'a' });
    const store = await storeFor(dir);
    assert.deepEqual((await capture(store)).repositories, ['inner']);
    writeFiles(dir, { 'inner/b.js': '', 'inner/c.tmp': '', 'outer.js': '' });
    assert.deepEqual(await captured(store), ['.gitignore', 'inner/.gitignore', 'inner/a.js', 'inner/b.js']);
  });

  it('takes a nested repository that git cannot read as a plain folder', async () => {
    const dir = tempFolder({ 'broken/a': '' });
    git(join(dir, 'broken'), 'init');
    writeFiles(dir, { 'broken/.git/config': '[not closed' });
    assert.deepEqual(await captured(await storeFor(dir)), ['broken/a']);
  });

  it('finds the user’s config where GIT_CONFIG_GLOBAL says', async () => {
    const home = tempFolder({ ignore: '*.log\n' });
    git(home, 'config', '--file=config', 'core.excludesFile', join(home, 'ignore'));
    process.env.GIT_CONFIG_GLOBAL = join(home, 'config');
    try {
      assert.deepEqual(await captured(await storeFor(tempFolder({ a: '', 'a.log': '' }))), ['a']);
    } finally {
      delete process.env.GIT_CONFIG_GLOBAL;
    }
  });

  it('refuses a git that is too old', async function () {
    if (process.platform === 'win32') this.skip();
    const bin = tempFolder({ git: '#!/bin/sh\necho git version 2.30.2\n' });
    chmodSync(join(bin, 'git'), 0o755);
    await assert.rejects(findGit(bin), /is git 2\.30\. Install git 2\.31/);
  });

  it('gives one store to all who open it at once, and makes one tree for all who edit alike', async () => {
    const [storage, dir] = [tempFolder(), tempFolder()];
    const [store, other] = await Promise.all([openStore(storage, dir), openStore(storage, dir)]);
    assert.equal(store, other);
    const edits = [{ path: 'a', to: { mode: MODE.file, bytes: Buffer.from('a') } }];
    const trees = await Promise.all(Array.from({ length: 8 }, () => editTree(store, store.emptyTree, edits)));
    assert.equal(new Set(trees).size, 1);
  });

  it('applies the rules above a folder, unless they ignore the folder itself', async () => {
    const dir = gitRepository({ '.gitignore': '*.log\nscratch\n', 'app/a.txt': '' });
    writeFiles(dir, { 'app/a.log': '', 'scratch/b.txt': '' });
    assert.deepEqual(await captured(await storeFor(join(dir, 'app'))), ['a.txt']);
    assert.deepEqual(await captured(await storeFor(join(dir, 'scratch'))), ['b.txt']);
  });

  it('sees files, folders and links take each other’s place, and never follows a link', async () => {
    const dir = tempFolder({ file: '', 'folder/a': '', 'linked/a': '' });
    const store = await storeFor(dir);
    await capture(store);
    for (const name of ['file', 'folder', 'linked']) rmSync(join(dir, name), { recursive: true });
    writeFiles(dir, { 'file/a': '', folder: '' });
    symlinkSync(tempFolder({ a: 'outside' }), join(dir, 'linked'));
    assert.deepEqual(await captured(store), ['file/a', 'folder', 'linked']);
  });

  it('comes to the same tree step by step as it does afresh', async () => {
    const path = fc.constantFrom('a', 'a/b', 'a/b/c', 'd.log', 'a/d.log', 'e');
    const step = fc.oneof(
      fc.tuple(path, fc.constantFrom('1', '2', null, 'x'.repeat(1_100_000))),
      fc.tuple(fc.constant('.gitignore'), fc.constantFrom('*.log', 'a/', 'b', null)),
    );
    const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 6 }), async (steps) => {
      const dir = gitRepository({ 'a/d.log': 'tracked', e: 'tracked' });
      const store = await storeFor(dir);
      await capture(store);
      for (const [file, content] of steps) {
        const obstacle = (await obstacleAbove(dir, file)) ?? file;
        writeFiles(dir, { [obstacle]: null });
        writeFiles(dir, { [file]: content });
        await capture(store);
      }
      const fresh = await storeFor(dir);
      assert.deepEqual(
        await listFiles(store, (await capture(store)).tree),
        await listFiles(fresh, (await capture(fresh)).tree),
      );
    });
    await fc.assert(property, { seed: 9, numRuns: 6, endOnFailure: true });
  });

  it('leaves out what it cannot read or name, and its own storage', async function () {
    if (process.platform !== 'linux') this.skip();
    const dir = tempFolder({ 'a.txt': '', locked: '' });
    chmodSync(join(dir, 'locked'), 0);
    writeFileSync(Buffer.concat([Buffer.from(join(dir, 'caf')), Buffer.from([0xe9])]), '');
    const store = await openStore(join(dir, 'storage'), dir);
    const snapshot = await capture(store);
    const readsAll = process.getuid() === 0;
    assert.deepEqual(await pathsIn(store, snapshot.tree), readsAll ? ['a.txt', 'locked'] : ['a.txt']);
    assert.equal(snapshot.leftOut.filter(({ reason }) => reason === 'unreadable').length, readsAll ? 1 : 2);
  });

  it('is safe beside another process that captures, and after that is killed part-way', async () => {
    const dir = tempFolder(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`d${n % 9}/${n}`, `${n}`])));
    const storage = tempFolder();
    const store = await openStore(storage, dir);
    const args = [
      '--import',
      './test/support/load-source.js',
      fileURLToPath(import.meta.resolve('./capture-forever.js')),
      storage,
      dir,
    ];
    const other = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    await once(other.stdout, 'data');
    for (let round = 0; round < 5; round++) {
      writeFiles(dir, { mine: `round ${round}` });
      assert.equal(String(await readFile(store, (await capture(store)).tree, 'mine')), `round ${round}`);
    }
    await until('a capture under way', () => readdirSync(join(store.dir, 'tmp')).length > 0);
    other.kill('SIGKILL');
    assert.equal((await once(other, 'exit'))[1], 'SIGKILL');
    assert.equal((await capture(store)).tree, (await capture(await storeFor(dir))).tree);
  });
});
