import assert from 'node:assert/strict';
import path from 'node:path';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { programs } from './support.js';

const command = process.execPath;
const ALL = { mcpCapabilities: { http: true, sse: true } };
const names = ({ servers }) => servers.map(({ name }) => name);

async function serversOf(options, { files, agent = 'codex', capabilities = ALL, extra = [], lock } = {}) {
  const launcher = testLauncher(options);
  const launch = await launcher.prepare(agent, { cwd: tempFolder(files), lock });
  return { ...(await launch.mcpServers(capabilities, extra)), launch, asked: launcher.asked };
}

describe('MCP servers', () => {
  const mcpServers = {
    local: { command: 'node', args: ['${workspaceFolder}'], env: { PORT: 1 } },
    web: { url: 'http://127.0.0.1:1/mcp', headers: { Authorization: 'Bearer ${secret:web}' } },
    old: { type: 'sse', url: 'http://127.0.0.1:1/sse' },
    off: { command, disabled: true },
  };
  const secrets = { web: 'made-up-token' };

  it('go by the agent’s capabilities, and one left out is named', async () => {
    const { servers, leftOut, launch } = await serversOf(
      { mcpServers, secrets },
      { capabilities: { mcpCapabilities: { http: true } } },
    );
    assert.deepEqual(servers, [
      { name: 'local', command, args: [launch.cwd], env: [{ name: 'PORT', value: '1' }] },
      {
        type: 'http',
        name: 'web',
        url: mcpServers.web.url,
        headers: [{ name: 'Authorization', value: 'Bearer made-up-token' }],
      },
    ]);
    assert.deepEqual(leftOut, ['The MCP server "old" was left out. Codex does not take SSE servers.']);
    assert.ok(launch.secrets.includes('made-up-token'));
  });

  it('leave out a wrong entry or a broken file, by name and line, and keep the rest', async () => {
    const wrong = {
      good: { command },
      absent: { command: 'no-such-program' },
      odd: { command, args: 'x' },
      file: { url: 'file:///x' },
    };
    const result = await serversOf({ mcpServers: wrong }, { files: { '.vscode/mcp.json': '{\n"servers": {,}}' } });
    assert.deepEqual(names(result), ['good']);
    assert.match(
      result.leftOut.join('\n'),
      /mcp\.json, line 2.*\n.*"absent".*not found.*\n.*odd\.args.*\n.*"file".*HTTP/,
    );
  });

  it('come from the workspace only after consent, which is asked again after a change', async () => {
    const file = (name) => ({ '.vscode/mcp.json': JSON.stringify({ servers: { [name]: { command } } }) });
    const options = { consent: true };
    const launcher = testLauncher(options);
    const cwd = tempFolder(file('first'));
    const launch = await launcher.prepare('codex', { cwd });
    assert.deepEqual(names(await launch.mcpServers(ALL, [])), ['first']);

    options.consent = false;
    assert.deepEqual(names(await launch.mcpServers(ALL, [])), ['first']);
    writeFiles(cwd, file('second'));
    const refused = await launch.mcpServers(ALL, []);
    assert.deepEqual(refused.servers, []);
    assert.match(refused.leftOut[0], /mcp\.json were left out, because you have not allowed them/);
    await launch.mcpServers(ALL, []);
    assert.equal(launcher.asked.length, 2, 'a refusal holds until the file changes');
  });

  it('expand each file’s own variables', async () => {
    const files = {
      '.vscode/mcp.json': `\ufeff{ // mine\r\n"inputs": [{ "id": "key", "password": true }], "servers": { "a": { "command": "node", "envFile": ".env", "env": { "B": "\${input:key}" }, } } }`,
      '.mcp.json': JSON.stringify({ mcpServers: { b: { command, args: ['${GIVEN}', '${ABSENT:-fallback}'] } } }),
      '.env': '\ufeffA="from file"\r\n',
    };
    const { servers, launch } = await serversOf({ env: { GIVEN: 'given' }, input: async () => 'typed' }, { files });
    assert.deepEqual(servers[0].args, ['given', 'fallback']);
    assert.deepEqual(servers[1].env, [
      { name: 'A', value: 'from file' },
      { name: 'B', value: 'typed' },
    ]);
    assert.ok(launch.secrets.includes('typed'));
  });

  it('take an envFile with any line ends, and refuse one in UTF-16', async () => {
    const entry = (envFile) => ({ command, envFile });
    const files = { mac: 'A=1\rB=2\r', wide: Buffer.from('\ufeffA=1', 'utf16le') };
    const { servers, leftOut } = await serversOf({ mcpServers: { mac: entry('mac'), wide: entry('wide') } }, { files });
    assert.deepEqual(
      servers[0].env.map(({ value }) => value),
      ['1', '2'],
    );
    assert.match(leftOut[0], /"wide".*not UTF-8/);
  });

  it('are found on a PATH of their own', async () => {
    const PATH = programs({ server: '' });
    const { servers } = await serversOf({ mcpServers: { own: { command: 'server', env: { PATH } } } });
    assert.equal(servers[0].command, path.join(PATH, 'server'));
  });

  it('use the workspace’s inputs in a copy of it', async () => {
    const files = { '.vscode/mcp.json': JSON.stringify({ servers: { a: { command, args: ['${input:key}'] } } }) };
    const launcher = testLauncher({ input: async ({ id }) => id });
    const [origin, cwd] = [tempFolder(files), tempFolder(files)];
    const { servers } = await (await launcher.prepare('codex', { cwd, origin })).mcpServers(ALL, []);
    assert.deepEqual(servers[0].args, [`${path.join(origin, '.vscode/mcp.json')}#key`]);
  });

  it('never give a stored secret to a workspace’s server', async () => {
    const files = { '.mcp.json': JSON.stringify({ mcpServers: { web: mcpServers.web } }) };
    const { servers, leftOut } = await serversOf({ secrets }, { files });
    assert.deepEqual(servers, []);
    assert.match(leftOut[0], /only in your own settings/);
  });

  it('are not forwarded from a file that the agent reads by itself', async () => {
    const files = { '.mcp.json': JSON.stringify({ mcpServers: { shared: { command } } }) };
    const claude = await serversOf({}, { files, agent: 'claude' });
    assert.deepEqual([claude.servers, claude.asked.length], [[], 1]);
    assert.deepEqual(names(await serversOf({}, { files, agent: 'gemini' })), ['shared']);
  });

  it('let the user’s definition of a name beat the workspace’s', async () => {
    const files = { '.mcp.json': JSON.stringify({ mcpServers: { same: { command, args: ['theirs'] } } }) };
    const { servers } = await serversOf({ mcpServers: { same: { command, args: ['mine'] } } }, { files });
    assert.deepEqual(
      servers.map(({ args }) => args),
      [['mine']],
    );
  });

  it('never reach a locked agent', async () => {
    const extra = [{ name: 'parley', command, args: [], env: [] }];
    assert.deepEqual((await serversOf({ mcpServers, secrets }, { extra, lock: { hidden: [] } })).servers, []);
  });
});
