import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { doctor } from '../../../src/agents/doctor/doctor.ts';
import { renderReport } from '../../../src/agents/doctor/report.ts';
import { workspaceFiles } from '../../../src/agents/mcp/servers.ts';
import { until } from '../../support/until.js';
import { CREDENTIALS, fakeGcloud } from '../../support/fake-gcloud.js';
import { fakeAgent } from '../../support/fake.js';
import { root, tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { programs } from './support.js';

async function examine(options, timeouts, launcher = testLauncher(options)) {
  const sessions = testSessions(launcher, { timeouts });
  const report = await doctor(
    { launcher, sessions },
    { editor: [], signal: new AbortController().signal, progress() {} },
  );
  const section = (title) => report.split('\n## ').find((text) => text.startsWith(title));
  return { report, section, launcher };
}

describe('Doctor', () => {
  it('reports each agent, Google Cloud, git and MCP servers, with a fix for each failure', async () => {
    const signedOut = { 'auth/status': [{ result: { state: 'unauthenticated' } }] };
    const agent = fakeAgent({ capabilities: { auth: { status: {} } }, on: signedOut });
    const crashing = fakeAgent({ start: [{ stderr: 'no licence for made-up-secret\n' }, { crash: 127 }] });
    const home = tempFolder({ [CREDENTIALS]: 'stale' });
    const workspace = tempFolder({ '.claude/settings.json': '{ "hooks": { "Stop": ["x"] } }' });
    const { report, section, launcher } = await examine({
      home,
      folders: [workspace],
      env: {
        PATH: [fakeGcloud().bin, programs({ git: '#!/bin/sh\necho git version 2.50.0' })].join(path.delimiter),
        ANTHROPIC_API_KEY: 'inherited-key',
      },
      secrets: { key: 'made-up-secret' },
      agents: {
        claude: { ...agent.profile, name: 'Claude' },
        broken: { ...crashing.profile, name: 'Broken', env: { K: '${secret:key}' } },
        wrong: { args: 1 },
      },
      mcpServers: { absent: { command: 'no-such-program' } },
    });

    for (const fact of [
      /Billed to: Your Claude sign-in/,
      /Version: 1\.0\.0 \(Parley is tested with/,
      /Handshake: \d+ ms/,
      /withheld: ANTHROPIC_API_KEY/,
      /loadSession, prompt\.image/,
      /Sign-in: signed out/,
      /Run \*Parley: Sign In\*/,
    ]) {
      assert.match(section('Claude\n'), fact);
    }
    assert.match(report, /^- Codex is not installed\.$/m);
    assert.match(section('Codex'), /not installed[^]*Parley: Install Agent/);
    assert.match(section('Broken'), /exited with code 127[^]*no licence[^]*Fix:/);
    assert.match(section('wrong'), /parley\.agents\.wrong\.args[^]*Fix:/);
    assert.match(section('Google Cloud'), /gcloud: 500\.0\.0[^]*expired \(~\/\.config[^]*Log In to Google Cloud/);
    assert.match(section('Git'), /Version: 2\.50\.0/);
    assert.match(section('MCP'), /absent .*not found/);
    assert.match(section('Editor'), /awaits your consent: .*settings\.json/);

    for (const secret of ['made-up-secret', 'inherited-key', home]) assert.ok(!report.includes(secret), secret);
    assert.deepEqual([agent.received('session/new'), launcher.asked, fs.readdirSync(home)], [[], [], ['.config']]);
    assert.equal(launcher.host.consent.allowed(path.join(workspace, '.claude/settings.json')), undefined);
  });

  it('greets the MCP servers that the user wrote or allowed, and starts no other', async () => {
    const web = http.createServer(({ url }, response) => response.writeHead(url === '/mcp' ? 401 : 404).end(url));
    await once(web.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${web.address().port}`;
    const node = (...args) => ({ command: process.execPath, args });
    const touch = (name) => node('-e', `fs.writeFileSync('${name}', '')`);
    const workspace = tempFolder({
      '.mcp.json': JSON.stringify({ mcpServers: { stranger: touch('stranger') } }),
      '.vscode/mcp.json': JSON.stringify({
        servers: { allowed: touch('allowed'), asks: { ...touch('asks'), env: { A: '${input:a}' } } },
      }),
    });
    const launcher = testLauncher({
      env: { PATH: tempFolder() },
      folders: [workspace],
      secrets: { key: 'made-up-secret' },
      mcpServers: {
        words: node(path.join(root, 'test/agents/mcp-server.js')),
        crashes: { ...node('-e', 'console.error("bad", process.env.K)'), env: { K: '${secret:key}' } },
        locked: { url: `${origin}/mcp` },
        lost: { url: `${origin}/?token=written-token` },
      },
    });
    const { file, digest } = (await workspaceFiles(workspace)).files.at(-1);
    await launcher.host.consent.allow({ [file]: digest });
    const { report, section } = await examine({}, undefined, launcher).finally(() => web.close());

    for (const fact of [
      /words .*answers, with 1 tool\n/,
      /crashes .*did not start as an MCP server\.\s+bad •••/,
      /locked .*asks for a sign-in/,
      /lost .*HTTP 404/,
      /stranger .*not tried: you have not allowed/,
      /asks .*not tried: it needs an input/,
    ]) {
      assert.match(section('MCP'), fact);
    }
    assert.doesNotMatch(report, /made-up-secret|written-token/);
    assert.deepEqual(fs.readdirSync(workspace).sort(), ['.mcp.json', '.vscode', 'allowed']);
  });

  it('counts the tools of HTTP and SSE servers, with their headers, and hangs up', async () => {
    let events;
    let open = 0;
    const web = http.createServer(async (request, response) => {
      if (request.headers.authorization !== 'Bearer made-up-secret') return response.writeHead(401).end();
      open++;
      response.on('close', () => open--);
      if (request.url.startsWith('/messages')) return events.handlePostMessage(request, response);
      const server = new McpServer({ name: 'web', version: '1.0.0' });
      for (const tool of ['one', 'two']) server.registerTool(tool, {}, () => assert.fail('A tool was called.'));
      if (request.url === '/sse') return server.connect((events = new SSEServerTransport('/messages', response)));
      const transport = new StreamableHTTPServerTransport({});
      await server.connect(transport);
      return transport.handleRequest(request, response);
    });
    await once(web.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${web.address().port}`;
    const headers = { Authorization: 'Bearer ${secret:key}' };
    const { section } = await examine({
      env: { PATH: tempFolder() },
      secrets: { key: 'made-up-secret' },
      mcpServers: {
        modern: { url: `${origin}/mcp`, headers },
        older: { type: 'sse', url: `${origin}/sse`, headers },
        locked: { type: 'sse', url: `${origin}/sse` },
      },
    }).finally(() => web.close());
    assert.match(
      section('MCP'),
      /modern .*http, .*with 2 tools\n.*older .*sse, .*with 2 tools\n.*locked .*asks for a sign-in/,
    );
    await until('every stream to close', () => open === 0);
  });

  it('hides the home folder however Windows spells it', () => {
    const facts = ['c:\\users\\a (b)\\x', 'C:/Users/A (b)/x', 'C:\\Users\\A (b)c'].map((file) => ['File', file]);
    const report = renderReport([{ title: 'Files', facts, problems: [] }], 'C:\\Users\\A (b)');
    assert.deepEqual(report.match(/(?<=File: )./g), ['~', '~', 'C']);
  });

  it('gives up on a silent agent and goes on', async () => {
    const silent = fakeAgent({ on: { initialize: [{ hang: true }] } });
    const { section } = await examine(
      {
        env: { PATH: tempFolder() },
        agents: { silent: { ...silent.profile, name: 'Silent' } },
        mcpServers: { mute: { command: process.execPath, args: ['-e', 'process.stdin.resume()'] } },
      },
      { startMs: 300 },
    );
    assert.match(section('Silent'), /did not answer/);
    assert.match(section('MCP'), /mute .*did not answer in time/);
    assert.match(section('Git'), /not found/);
  });

  it('starts no agent in an untrusted workspace', async () => {
    const agent = fakeAgent();
    const { section } = await examine({
      trusted: false,
      env: { PATH: tempFolder() },
      agents: { codex: { ...agent.profile, name: 'Codex' } },
    });
    assert.match(section('Codex'), /untrusted workspace/);
    assert.deepEqual(agent.launches(), []);
  });
});
