import assert from 'node:assert/strict';
import fc from 'fast-check';
import { catalog, profileIdOf } from '../../../src/agents/install/catalog.ts';
import { cachedRegistry, fetchRegistry, parseRegistry, platformKey } from '../../../src/agents/install/registry.ts';
import { isNewer, releaseSchema } from '../../../src/agents/install/release.ts';
import { readText, tempFolder } from '../../support/folders.js';
import { agentRegistry } from '../../support/registry.js';

const entry = (distribution, more) => ({ id: 'tool', name: 'Tool', version: '1.2.3', distribution, ...more });
const parse = (...agents) => parseRegistry({ version: '1.0.0', agents }, 'linux-x86_64');

describe('the agent registry', () => {
  it('pins every package to one version', () => {
    const pins = [
      ['npx', '@scope/tool@2.0.0-beta.1', '@scope/tool', '2.0.0-beta.1'],
      ['npx', 'tool', 'tool', '1.2.3'],
      ['npx', 'tool@latest', 'tool', '1.2.3'],
      ['npx', 'tool@^1.0.0', 'tool', '1.2.3'],
      ['uvx', 'tool[acp]==0.4.1', 'tool[acp]', '0.4.1'],
      ['uvx', 'tool@0.5', 'tool', '0.5'],
    ];
    for (const [kind, specifier, name, version] of pins) {
      const [{ release }] = parse(entry({ [kind]: { package: specifier } })).listings;
      assert.deepEqual([release.source, release.version], [{ kind, package: name }, version]);
    }
  });

  it('names a wrong entry and keeps the others', () => {
    const npx = { npx: { package: 'tool' } };
    const packages = ['--global', '../tool', 'owner/repository', 'file:tool', 'tool.tgz', 'tool@npm:other'];
    const wrong = [null, entry(npx, { id: '../up' }), entry(npx, { version: '1.0/../..' })];
    const { listings, problems } = parse(
      ...wrong,
      ...packages.map((name) => entry({ npx: { package: name } })),
      entry(npx),
    );
    assert.equal(listings.length, 1);
    assert.equal(problems.length, 9);
    assert.match(problems[1], /^agents\.1\.id: must be lower-case/);
  });

  it('prefers this machine’s binary, and lists an agent that has none', () => {
    const target = { archive: 'https://example.invalid/a.zip', cmd: './a' };
    const npx = { package: 'tool' };
    const { listings } = parse(
      entry({ npx, binary: { 'linux-x86_64': target } }),
      entry({ npx, binary: { 'darwin-aarch64': target } }),
      entry({ binary: { 'darwin-aarch64': target } }),
    );
    assert.deepEqual(
      listings.map(({ release }) => release?.source.kind),
      ['binary', 'npx', undefined],
    );
    assert.deepEqual(
      [platformKey('win32', 'x64'), platformKey('darwin', 'arm64')],
      ['windows-x86_64', 'darwin-aarch64'],
    );
  });

  it('gives Windows on Arm the x64 build if there is nothing else', () => {
    const binary = { 'windows-x86_64': { archive: 'https://example.invalid/a.zip', cmd: './a.exe' } };
    const agents = [entry({ binary }), entry({ binary, npx: { package: 'tool' } })];
    const { listings } = parseRegistry({ version: '1.0.0', agents }, 'windows-aarch64');
    assert.deepEqual(
      listings.map(({ release }) => release.source.kind),
      ['binary', 'npx'],
    );
  });

  it('makes of any entry a valid release or a problem', () => {
    const distribution = fc.oneof(fc.jsonValue(), fc.record({ npx: fc.record({ package: fc.string() }) }));
    fc.assert(
      fc.property(distribution, (value) => {
        const { listings, problems } = parse(entry(value));
        assert.equal(listings.length + problems.length, 1);
        if (listings[0]?.release) releaseSchema.parse(listings[0].release);
      }),
      { seed: 5 },
    );
  });

  it('orders versions by number, with a pre-release before its release', () => {
    const order = ['0.9.0', '0.10.0-beta.2', '0.10.0-beta.10', '0.10.0', '1.0.0rc1', '1.0.0', '1.0.1'];
    for (const [i, a] of order.entries())
      for (const [j, b] of order.entries()) assert.equal(isNewer(a, b), i > j, `${a}, ${b}`);
  });

  it('offers the tested version of a built-in agent first, and the registry’s as an update', () => {
    const listed = (version) => parse(entry({ npx: { package: 'gemini' } }, { id: 'gemini', version })).listings;
    const gemini = (listings, records = new Map()) => catalog(listings, records).find(({ id }) => id === 'gemini');
    const { release } = gemini([]);
    const records = new Map([['gemini', { current: { release } }]]);
    assert.deepEqual(gemini(listed('99.0.0')).release, release);
    assert.equal(gemini(listed('99.0.0'), records).update.version, '99.0.0');
    assert.equal(gemini(listed('0.1.0'), records).update, undefined);
    assert.equal(profileIdOf('claude-acp'), 'claude');
  });

  describe('over HTTP', () => {
    let server;
    before(async () => (server = await agentRegistry()));
    after(() => server.close());

    it('caches by address, and keeps the cache when an answer is bad', async () => {
      const storage = tempFolder();
      const url = server.serve(
        '/list',
        JSON.stringify({ version: '1.0.0', agents: [entry({ npx: { package: 'tool' } })] }),
      );
      const fetched = await fetchRegistry(storage, url);
      const answers = [
        [undefined, /answered 404/],
        ['<html>Sign in</html>', /registry, line 1/],
        ['{}', /does not serve an ACP registry/],
        ['{"version":"2.0.0","agents":[]}', /format 2\.0\.0\. Update Parley/],
        [' '.repeat(11 * 2 ** 20), /larger than 10 MiB/],
      ];
      for (const [body, message] of answers)
        await assert.rejects(fetchRegistry(storage, server.serve('/list', body)), message);
      assert.deepEqual(await cachedRegistry(storage, url), fetched);
      assert.equal(await cachedRegistry(storage, server.url), undefined);
    });

    it('leaves a cache of a newer format as it is', async () => {
      const storage = tempFolder({ 'registry.json': '{"version":2}' });
      await fetchRegistry(storage, server.url);
      assert.equal(readText(storage, 'registry.json'), '{"version":2}');
    });

    it('follows a redirect, but only to an address that it would accept', async () => {
      const redirect = (location) => server.serve('/moved', (response) => response.writeHead(302, { location }).end());
      assert.deepEqual(await fetchRegistry(tempFolder(), redirect('/registry.json')), { listings: [], problems: [] });
      await assert.rejects(
        fetchRegistry(tempFolder(), redirect(server.url.replace('http', 'ftp'))),
        /not an https address/,
      );
      await assert.rejects(fetchRegistry(tempFolder(), redirect('/moved')), /answered 302/);
    });
  });
});
