import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture } from '../../../src/snapshots/capture.ts';
import { listFiles, readBlobs } from '../../../src/snapshots/trees.ts';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/folders.js';
import { storeFor } from './folder-state.js';

const many = (folder, eol = '\n') =>
  Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`${folder}/${n}`, `${folder} ${n}${eol}`]));

async function textsIn(store, tree) {
  const files = await listFiles(store, tree);
  const blobs = await readBlobs(
    store,
    files.map(({ id }) => id),
  );
  return Object.fromEntries(files.map(({ path, id }) => [path, String(blobs.get(id))]));
}

const looseObjects = (store) => Number.parseInt(git(store.dir, 'count-objects'));

describe('a capture of many files', () => {
  it('packs the bytes on disk, whatever the repository has or its index believes, and outlives it', async () => {
    const dir = gitRepository({ ...many('same'), ...many('converted') });
    git(dir, 'repack', '-ad');
    git(dir, 'update-index', '--assume-unchanged', 'same/1');
    const files = { ...many('same'), ...many('converted', '\r\n'), 'same/1': 'SAME 1\n', 'new.txt': 'new' };
    writeFiles(dir, files);
    const store = await storeFor(dir);
    const { tree } = await capture(store);
    rmSync(join(dir, '.git'), { recursive: true });
    assert.deepEqual(await textsIn(store, tree), files);
    assert.ok(looseObjects(store) < 10);
  });

  it('takes over no damage from the repository', async () => {
    const dir = gitRepository(many('a'));
    git(dir, 'repack', '-ad');
    const packs = join(dir, '.git/objects/pack');
    const name = readdirSync(packs).find((each) => each.endsWith('.pack'));
    const pack = join(packs, name);
    const bytes = readFileSync(pack);
    rmSync(pack);
    const blob = git(dir, 'hash-object', 'a/7');
    const index = execFileSync('git', ['show-index'], { cwd: dir, input: readFileSync(pack.replace(/pack$/, 'idx')) });
    bytes[Number(new RegExp(`(\\d+) ${blob}`).exec(index)[1]) + 5] ^= 0xff;
    writeFileSync(pack, bytes);
    const store = await storeFor(dir);
    assert.deepEqual(await textsIn(store, (await capture(store)).tree), many('a'));
  });

  it('packs a folder that has no repository', async () => {
    const dir = tempFolder(many('a'));
    const store = await storeFor(dir);
    assert.deepEqual(await textsIn(store, (await capture(store)).tree), many('a'));
    assert.ok(looseObjects(store) < 10);
  });
});
