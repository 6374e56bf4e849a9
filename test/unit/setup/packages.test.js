import assert from 'node:assert/strict';
import path from 'node:path';
import which from 'which';
import { installedAgents } from '../../../src/agents/install/records.ts';
import { zip } from '../../support/archives.js';
import { readText, tempFolder } from '../../support/folders.js';
import { agentRegistry, pathWithoutAgents } from '../../support/registry.js';
import { until } from '../../support/until.js';
import { agentSaying, installer } from '../../support/installing.js';

describe('installing a package', () => {
  let server;
  beforeEach(async () => (server = await agentRegistry()));
  afterEach(() => server.close());

  const npmHome = () => tempFolder({ '.npmrc': `registry=${server.origin}\nfetch-retries=0\n` });
  const listNpm = (version) => server.list('tool', version, { npx: { package: `@scope/tool@${version}` } });

  it('uses the user’s npm config and not the project’s, and survives a version that npm refuses', async () => {
    const projects = `${server.origin}/project`;
    const project = tempFolder({ '.npmrc': `@scope:registry=${projects}\n`, 'package.json': '{"workspaces":["**"]}' });
    const fromNpmRun = { npm_execpath: 'npm', npm_config_registry: projects, npm_config_local_prefix: project };
    const env = { PATH: pathWithoutAgents('npm'), ...fromNpmRun };
    const user = installer(server, {
      home: npmHome(),
      storage: path.join(project, 'storage'),
      folders: [project],
      env,
    });
    server.publish(
      '@scope/tool',
      '1.0.0',
      { 'tool.js': agentSaying('One'), 'other.js': '' },
      { bin: { other: 'other.js', tool: 'tool.js' } },
    );
    server.publish('@scope/tool', '1.1.0', {});
    listNpm('1.0.0');
    await user.install('tool');
    assert.deepEqual(server.requests, ['/registry.json', '/@scope/tool', '/@scope/tool/-/1.0.0.tgz']);
    assert.equal(readText(project, 'package-lock.json'), undefined);

    listNpm('2.0.0');
    await assert.rejects(user.install('tool'), /Version 1\.0\.0 stays in use[^]*No matching version found/);
    server.close();
    assert.equal(await user.ask('tool'), 'One');
    assert.deepEqual(user.stored('tool'), ['1.0.0']);
  });

  it('ends npm on Cancel', async () => {
    const user = installer(server, { home: npmHome(), env: { PATH: pathWithoutAgents('npm') } });
    const cancel = new AbortController();
    let closed = false;
    server.serve('/@scope/tool', (response) => {
      response.on('close', () => (closed = true));
      cancel.abort();
    });
    listNpm('1.0.0');
    await assert.rejects(user.install('tool', { signal: cancel.signal }), { name: 'AbortError' });
    await until('npm to hang up', () => closed);
    assert.deepEqual(user.stored('tool'), []);
  });

  it('leaves no npm and no agent when the host is killed, and the next install clears up', async () => {
    const user = installer(server, { home: npmHome(), env: { PATH: pathWithoutAgents('npm') } });
    const publish = () => server.publish('@scope/tool', '1.0.0', { 'tool.js': '' }, { bin: 'tool.js' });
    let download;
    publish();
    server.serve('/@scope/tool/-/1.0.0.tgz', (response) => (download = response));
    listNpm('1.0.0');
    const kill = user.installElsewhere('tool');
    await until('npm to download', () => download).finally(kill);
    await until('npm to hang up', () => download.closed);
    assert.deepEqual(installedAgents(user.storage), []);

    publish();
    await user.install('tool');
    assert.deepEqual([installedAgents(user.storage).length, user.stored('tool')], [1, ['1.0.0']]);
  });

  it('says where to get a package manager that is missing', async () => {
    const user = installer(server, { env: { PATH: tempFolder() } });
    listNpm('1.0.0');
    server.list('snake', '1.0.0', { uvx: { package: 'snake' } });
    await assert.rejects(user.install('tool'), /npm was not found\. It comes with Node\.js/);
    await assert.rejects(user.install('snake'), /uv was not found\. Install it from/);
  });

  it('installs a Python agent with uv (where uv and Python are on the PATH)', async function () {
    if (!['uv', 'python3'].every((tool) => which.sync(tool, { nothrow: true }))) this.skip();
    const agent = path.join(tempFolder({ 'agent.cjs': agentSaying('Hiss') }), 'agent.cjs');
    const info = 'snake_acp-1.0.0.dist-info';
    const wheel = await zip({
      'snake.py': `import subprocess\ndef main():\n    subprocess.run(${JSON.stringify([process.execPath, agent])})\n`,
      [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: snake-acp\nVersion: 1.0.0\n',
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/entry_points.txt`]: '[console_scripts]\nsnake-acp = snake:main\nextra = snake:main\n',
      [`${info}/RECORD`]: '',
    });
    const address = server.serve('/snake_acp-1.0.0-py3-none-any.whl', wheel);
    server.serve('/simple/snake-acp/', (response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<a href="${address}">wheel</a>`),
    );
    server.list('snake', '1.0.0', { uvx: { package: 'snake-acp==1.0.0' } });
    const project = tempFolder({ 'uv.toml': `index-url = "${server.origin}/project"\n` });
    const home = tempFolder({
      '.config/uv/uv.toml': `index-url = "${server.origin}/simple"\npython-downloads = "never"\n`,
    });
    const env = { PATH: pathWithoutAgents('uv', 'python3') };
    const user = installer(server, { home, storage: path.join(project, 'storage'), env });
    await user.install('snake');
    server.close();
    assert.match(installedAgents(user.storage)[0].command, /bin.snake-acp/);
    assert.equal(await user.ask('snake'), 'Hiss');
  });
});
