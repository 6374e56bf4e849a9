import assert from 'node:assert/strict';
import path from 'node:path';
import fc from 'fast-check';
import { PathIndex, withFolders } from '../../../src/model/context/path-index.ts';
import { visibleFiles } from '../../../src/snapshots/visible-files.ts';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/folders.js';

describe('finding a path', () => {
  const index = new PathIndex(
    withFolders([
      'src/chats/chat-store.ts',
      'src/chats/chat.ts',
      'src/editor/open-chat.ts',
      'src/cost.ts',
      'docs/classes.md',
      'deep/down/in/the/tree/chat',
      'Menu/Cafe\u0301 Prices.txt',
    ]),
  );

  it('puts the exact name first, then names that start with it, hold it, and lie below it', () => {
    assert.deepEqual(index.search('chat', 10), [
      'deep/down/in/the/tree/chat',
      'src/chats/',
      'src/chats/chat.ts',
      'src/chats/chat-store.ts',
      'src/editor/open-chat.ts',
    ]);
  });

  for (const [query, best] of [
    ['chst', 'src/chats/chat-store.ts'],
    ['edoc', 'src/editor/open-chat.ts'],
    ['editor\\op', 'src/editor/open-chat.ts'],
    ['caf\u00e9', 'Menu/Cafe\u0301 Prices.txt'],
    ['zzz', undefined],
  ]) {
    it(`takes "${query}" for ${best}`, () => assert.equal(index.search(query, 1)[0], best));
  }

  it('finds exactly the paths that hold the letters in order', () => {
    const name = fc.string({ unit: fc.constantFrom(...'abAB1-é'.split('')), minLength: 1, maxLength: 4 });
    const file = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
    const query = fc.string({ unit: fc.constantFrom(...'abB1/é'.split('')), maxLength: 4 });
    const property = fc.property(fc.uniqueArray(file, { maxLength: 30 }), query, (files, letters) => {
      const paths = withFolders(files);
      const inOrder = new RegExp(letters.split('').join('.*'), 'i');
      assert.deepEqual(
        new PathIndex(paths).search(letters, 1000).sort(),
        paths.filter((one) => inOrder.test(one)).sort(),
      );
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });

  it('finds the same whatever was typed before', () => {
    const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength: 1, maxLength });
    const files = fc.uniqueArray(
      fc.tuple(text(3), text(5)).map((parts) => parts.join('/')),
      { minLength: 5, maxLength: 30 },
    );
    const property = fc.property(files, fc.array(text(5)), (paths, queries) => {
      const used = new PathIndex(paths);
      for (const query of queries.flatMap((whole) => [1, 2, 3, 5].map((length) => whole.slice(0, length)))) {
        assert.deepEqual(used.search(query, 4), new PathIndex(paths).search(query, 4));
      }
    });
    fc.assert(property, { seed: 6, numRuns: 200 });
  });
});

describe('the files that are offered', () => {
  const list = async (folder, hidden) => (await visibleFiles(tempFolder(), folder, hidden)).sort();

  it('are those on disk that are tracked or not ignored, in nested repositories too', async () => {
    const dir = gitRepository({ '.gitignore': '*.log\n', 'gone.txt': '', 'ä b.txt': '' });
    writeFiles(dir, {
      'gone.txt': null,
      'new.txt': '',
      'a.log': '',
      'kept.log': '',
      local: '',
      '.git/info/exclude': 'local\n',
    });
    git(dir, 'add', '--force', 'kept.log');
    writeFiles(dir, { 'lib/.gitignore': 'out/\n', 'lib/out/x': '', 'lib/y': '', 'lib/node_modules/z': '' });
    git(path.join(dir, 'lib'), 'init');
    const wanted = ['.gitignore', 'kept.log', 'lib/.gitignore', 'lib/y', 'new.txt', 'ä b.txt'];
    assert.deepEqual(await list(dir, ['**/node_modules']), wanted);
  });

  it('follow the rules of a repository above the folder, unless that ignores all of it', async () => {
    const dir = gitRepository({ '.gitignore': '*.log\nprivate/\n', 'app/a.txt': '', 'other.txt': '' });
    writeFiles(dir, { 'app/a.log': '', 'private/b.txt': '' });
    assert.deepEqual(await list(path.join(dir, 'app')), ['a.txt']);
    assert.deepEqual(await list(path.join(dir, 'private')), ['b.txt']);
  });

  it('follow .gitignore where there is no repository', async () => {
    const dir = tempFolder({ '.gitignore': '\uFEFFout\r\n', 'out/a': '', 'dist/b': '', 'src/dist/c': '' });
    assert.deepEqual(await list(dir, ['/dist']), ['.gitignore', 'src/dist/c']);
  });
});
