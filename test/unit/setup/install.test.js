import assert from 'node:assert/strict';
import fs from 'node:fs';
import { installedAgents } from '../../../src/agents/install/records.ts';
import { rollBack, uninstall } from '../../../src/agents/install/store.ts';
import { tarGz, zip } from '../../support/archives.js';
import { readText, writeFiles } from '../../support/folders.js';
import { agentRegistry } from '../../support/registry.js';
import { until } from '../../support/until.js';
import { agentSaying, installer } from '../../support/installing.js';

/** Answers the handshake and nothing else, which makes it quick to start. */
const STUB = `#!/usr/bin/env node\nconsole.log('{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1}}');\n`;
const stall = (response) => response.writeHead(200, { 'content-length': 5e6 }).write('#!');

describe('installing a binary agent', () => {
  let server, user;
  beforeEach(async () => {
    server = await agentRegistry();
    user = installer(server);
  });
  afterEach(() => server.close());

  function install(version, body = STUB, target, work) {
    server.listBinary('tool', version, body, target);
    return user.install('tool', work);
  }
  const program = () => readText(installedAgents(user.storage)[0].command);

  it('installs, launches without a download, updates, rolls back and uninstalls', async () => {
    await install('1.0.0', await zip({ 'bin/agent': agentSaying('One') }), {
      cmd: '.\\bin/agent',
      args: ['acp'],
      env: { A: '1' },
    });
    assert.partialDeepStrictEqual(installedAgents(user.storage), [{ id: 'tool', args: ['acp'], env: { A: '1' } }]);
    await install('2.0.0', tarGz({ agent: agentSaying('Two') }));
    server.close();
    assert.equal(await user.ask('tool'), 'Two');
    assert.equal((await rollBack(user.storage, 'tool')).version, '1.0.0');
    assert.equal(await user.ask('tool'), 'One');
    await uninstall(user.storage, 'tool');
    assert.deepEqual([installedAgents(user.storage), user.stored('tool')], [[], []]);
  });

  it('keeps one earlier version, also through a reinstall', async () => {
    for (const version of ['1.0.0', '2.0.0', '3.0.0']) await install(version);
    fs.rmSync(installedAgents(user.storage)[0].command);
    await install('3.0.0');
    assert.deepEqual([program(), user.stored('tool')], [STUB, ['2.0.0', '3.0.0']]);
  });

  it('leaves the old version in use, whatever goes wrong', async () => {
    await install('1.0.0');
    const faults = [
      [STUB, { sha256: '0'.repeat(64) }, /checksum is [\da-f]{64}, but the registry lists 0{64}/],
      [STUB, { archive: `${server.origin}/gone` }, /answered 404/],
      [
        (response) => response.writeHead(200, { 'content-length': 99 }).write('#!', () => response.destroy()),
        {},
        /download .* failed/,
      ],
      ['<html>Sign in</html>', {}, /neither a program nor/],
      [tarGz({ other: STUB }), {}, /has no "\.\/agent"/],
      [tarGz({ agent: STUB, '../../installed.json': '{}' }), {}, /is refused/],
      [STUB, { cmd: '../../agent' }, /leads outside/],
      ['#!/usr/bin/env node\nconsole.error("No library"); process.exit(1);', {}, /does not start\.[^]*No library/],
    ];
    for (const [body, target, message] of faults) {
      await assert.rejects(install('2.0.0', body, target), (error) => {
        assert.match(error.message, message);
        assert.match(error.message, /^tool 2\.0\.0 was not installed\.\n.*Version 1\.0\.0 stays in use/);
        return true;
      });
      assert.deepEqual([program(), user.stored('tool')], [STUB, ['1.0.0']]);
    }
  });

  it('updates an agent that never started without its profile’s variables', async () => {
    for (const version of ['1.0.0', '2.0.0']) await install(version, '#!/usr/bin/env node\nprocess.exit(1);');
    assert.deepEqual(user.stored('tool'), ['1.0.0', '2.0.0']);
  });

  it('reports progress, and leaves nothing when cancelled', async () => {
    const cancel = new AbortController();
    const work = { signal: cancel.signal, progress: (text) => cancel.abort(new Error(text)) };
    await assert.rejects(install('1.0.0', stall, {}, work), { message: 'Downloading 1 of 5 MB' });
    assert.deepEqual(user.stored('tool'), []);
  });

  it('spares another window’s install while it lives, and clears it up once that is killed', async () => {
    await install('1.0.0');
    server.listBinary('tool', '2.0.0', stall);
    const kill = user.installElsewhere('tool');
    try {
      await until('the download', () => server.requests.includes('/tool/2.0.0'));
      await install('1.5.0');
      assert.ok(user.stored('tool').includes('2.0.0'));
    } finally {
      await kill();
    }
    assert.equal(program(), STUB);
    await uninstall(user.storage, 'absent');
    assert.deepEqual(user.stored('tool'), ['1.0.0', '1.5.0']);
  });

  it('keeps the first copy when two windows install the same version', async () => {
    const held = [];
    const installs = [1, 2].map(() => install('1.0.0', (response) => held.push(response)));
    await until('both downloads', () => held.length === 2);
    held[0].end(STUB);
    await Promise.race(installs);
    const first = installedAgents(user.storage);
    held[1].end(STUB);
    await Promise.all(installs);
    assert.deepEqual([installedAgents(user.storage), user.stored('tool')], [first, ['1.0.0']]);
  });

  it('keeps the copies of an agent whose record cannot be read just now', async () => {
    await install('1.0.0');
    const record = readText(user.storage, 'agents/tool/installed.json');
    writeFiles(user.storage, { 'agents/tool/installed.json': '' });
    await uninstall(user.storage, 'another');
    writeFiles(user.storage, { 'agents/tool/installed.json': record });
    assert.equal(program(), STUB);
  });

  it('mends a damaged record, and leaves one of a newer format alone', async () => {
    writeFiles(user.storage, { 'agents/tool/installed.json': '{"version":1,"curr' });
    await install('1.0.0');
    writeFiles(user.storage, { 'agents/tool/installed.json': '{"version":2}' });
    await assert.rejects(install('2.0.0'), /newer version of Parley/);
    await assert.rejects(uninstall(user.storage, 'tool'), /newer version of Parley/);
    await uninstall(user.storage, 'absent');
    assert.deepEqual(
      [readText(user.storage, 'agents/tool/installed.json'), user.stored('tool')],
      ['{"version":2}', ['1.0.0']],
    );
  });
});
