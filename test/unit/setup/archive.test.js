import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { unpack } from '../../../src/agents/install/archive.ts';
import { tar, tarGz, zip } from '../../support/archives.js';
import { readText, tempFolder } from '../../support/folders.js';

const PROGRAM = '#!/usr/bin/env node\n';
/** `bin/agent` holding PROGRAM. Node has no bzip2 compressor. */
const TAR_BZ2 = Buffer.from(
  'QlpoOTFBWSZTWf9Lg0YAAHJbgMqRaADfgACAdqGfAAgIIAB1DSaQaDTQ0ZqDE0ElEDTQDQABpHysahBRKhCLO73DHunQIYG7T6+Pj2QhSJygQQyB8vg7aKMYoJFDpKa5TFA/sQt+qFmyq3ERB+LuSKcKEh/pcGjA',
  'base64',
);

/** Unpacks into `top/into`, beside a folder that must stay as it is. */
async function unpackBeside(make, limits) {
  const top = tempFolder({ 'outside/kept': 'kept' });
  const into = path.join(top, 'into');
  fs.mkdirSync(into);
  const file = path.join(tempFolder({ download: await make(path.join(top, 'outside')) }), 'download');
  const result = await unpack(file, into, new AbortController().signal, limits).catch((error) => error);
  assert.deepEqual(fs.readdirSync(top), ['into', 'outside']);
  assert.deepEqual(fs.readdirSync(path.join(top, 'outside')), ['kept']);
  assert.equal(readText(top, 'outside/kept'), 'kept');
  return { result, into };
}

describe('archives', () => {
  for (const [format, pack] of Object.entries({ zip, tar, 'tar.gz': tarGz, 'tar.bz2': () => TAR_BZ2 })) {
    it(`unpacks ${format}`, async () => {
      const { result, into } = await unpackBeside(() => pack({ 'bin/agent': PROGRAM }));
      assert.equal(result, true);
      assert.equal(readText(into, 'bin/agent'), PROGRAM);
    });

    it(`refuses ${format} that is cut short`, async () => {
      const whole = await pack({ 'bin/agent': PROGRAM.repeat(100) });
      const { result } = await unpackBeside(() => whole.subarray(0, whole.length / 2));
      assert.ok(result instanceof Error, String(result));
    });
  }

  it('leaves alone a file that is no archive', async () => {
    const { result, into } = await unpackBeside(() => PROGRAM);
    assert.equal(result, false);
    assert.deepEqual(fs.readdirSync(into), []);
  });

  const escapes = {
    'a name with ..': () => ({ '../outside/kept': 'changed' }),
    'an absolute name': (outside) => ({ [`${outside}/kept`]: 'changed' }),
    'a link to outside': () => ({ door: { link: '../outside' } }),
    'a file through a link': (outside) => ({ door: { link: outside }, 'door/kept': 'changed' }),
    'a link through a link': (outside) => ({ door: { link: outside }, 'door/new': { link: 'kept' } }),
    'links that are harmless one by one': () => ({ a: { link: 'b/..' }, b: { link: '.' } }),
  };

  for (const [format, pack] of Object.entries({ zip, tar: tarGz })) {
    for (const [name, files] of Object.entries(escapes)) {
      it(`refuses ${name} in ${format}`, async () => {
        const { result } = await unpackBeside((outside) => pack(files(outside)));
        assert.ok(result instanceof Error, String(result));
      });
    }

    it(`keeps a link that stays inside in ${format}`, async () => {
      const { result, into } = await unpackBeside(() =>
        pack({ 'bin/agent': { link: '../lib/real' }, 'lib/real': PROGRAM }),
      );
      assert.equal(result, true);
      assert.equal(readText(into, 'bin/agent'), PROGRAM);
    });

    it(`refuses too many bytes or files in ${format}`, async () => {
      for (const limits of [
        { bytes: 100, entries: 9 },
        { bytes: 999, entries: 1 },
      ]) {
        const { result, into } = await unpackBeside(() => pack({ a: 'a', b: 'b'.repeat(200) }), limits);
        assert.match(result.message, /holds more than/);
        assert.equal(readText(into, 'b'), undefined);
      }
    });
  }

  it('refuses a hard link to outside', async () => {
    const { result } = await unpackBeside(() => tarGz({ copy: { hardLink: '../outside/kept' } }));
    assert.match(result.message, /"copy" in the archive is refused/);
  });
});
