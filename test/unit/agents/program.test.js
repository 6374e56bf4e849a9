import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { asOnWindows, failureFrom, programs } from './support.js';

const SCRIPT = '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)));';
const nodeSaying = (version, real = '$0') => `#!/bin/sh\necho "v${version},${real}"`;
const prepare = (profile, options, cwd = tempFolder()) =>
  testLauncher({ agents: { a: profile }, ...options }).prepare('a', { cwd });

describe('finding an agent’s program', () => {
  it('runs a Node script on the editor’s Node when the PATH has none', async () => {
    const args = ['two words', '"$HOME" & %PATH%'];
    const launch = await prepare({ command: 'agent', args }, { env: { PATH: programs({ agent: SCRIPT }) } });
    assert.equal(launch.command, process.execPath);
    assert.deepEqual(JSON.parse(execFileSync(launch.command, launch.args, { env: launch.env })), args);
  });

  it('prefers the PATH’s Node unless it is too old, and names the need when none will do', async () => {
    const bin = (version, needed) =>
      programs({
        agent: SCRIPT,
        node: nodeSaying(version),
        'package.json': JSON.stringify({ engines: { node: needed } }),
      });
    const withPath = (PATH) => prepare({ command: 'agent' }, { env: { PATH } });
    const recent = bin('24.1.0', '>=22');
    assert.equal((await withPath(recent)).command, path.join(recent, 'node'));
    assert.equal((await withPath(bin('20.1.0', '>=22'))).command, process.execPath);
    const failure = await failureFrom(withPath(bin('20.1.0', '>= 99.0.0')));
    assert.match(`${failure.title} ${failure.advice}`, /needs Node 99.*PATH has Node 20\.1\.0/);
  });

  it('goes round a version manager’s shim, which would pick the repository’s Node', async () => {
    const real = path.join(programs({ node: '' }), 'node');
    const PATH = programs({ agent: SCRIPT, node: nodeSaying('24.1.0', real) });
    assert.equal((await prepare({ command: 'agent' }, { env: { PATH } })).command, real);
  });

  it('runs the native program behind npm’s shim, and a batch file of the user’s whole', async () => {
    const bin = programs({
      'agent.cmd': '@ECHO off\r\nCALL :find_dp0\r\n"%dp0%\\node_modules\\agent\\agent.exe"   %*\r\n',
      'mine.cmd': 'set KEY=work\r\n"%~dp0\\node_modules\\agent\\agent.exe" %*\r\n',
      'node_modules/agent/agent.exe': 'MZ',
    });
    const commandOf = async (command) => (await prepare({ command }, { env: { PATH: bin } })).command;
    assert.equal(await commandOf('agent.cmd'), path.join(bin, 'node_modules/agent/agent.exe'));
    assert.equal(await commandOf('mine.cmd'), path.join(bin, 'mine.cmd'));
  });

  it('takes a variable in any case for the same one on Windows', async () => {
    const bin = programs({ agent: '' });
    const agents = {
      base: { command: 'agent', env: { TOOL_HOME: 'base', GONE: 'base' } },
      a: { extends: 'base', env: { Path: bin, Tool_Home: 'own', gone: null } },
    };
    const [launcher, cwd] = [testLauncher({ agents }), tempFolder()];
    const { command, env } = await asOnWindows(() => launcher.prepare('a', { cwd }));
    assert.equal(command, path.join(bin, 'agent'));
    const own = Object.entries(env).filter(([name]) => /^(path|tool_home|gone)$/i.test(name));
    assert.deepEqual(Object.fromEntries(own), { Path: bin, Tool_Home: 'own' });
  });

  it('runs the script behind a .cmd shim, and a native program as it is', async () => {
    const shim = '@ECHO off\r\n"%_prog%"  "%dp0%\\node_modules\\agent\\cli.js" %*\r\n';
    const bin = programs({ 'agent.cmd': shim, 'node_modules/agent/cli.js': SCRIPT, native: '\x7fELF' });
    const options = { env: { PATH: bin } };
    const shimmed = await prepare({ command: 'agent.cmd', args: ['a&b'] }, options);
    assert.deepEqual(shimmed.args, [path.join(bin, 'node_modules/agent/cli.js'), 'a&b']);
    const native = await prepare({ command: 'native', args: ['acp'] }, options);
    assert.deepEqual([native.command, native.args], [path.join(bin, 'native'), ['acp']]);
  });

  it('takes a program from the workspace only when told to', async () => {
    const cwd = programs({ agent: SCRIPT, 'node_modules/.bin/agent': SCRIPT });
    const env = { PATH: ['', '.', 'node_modules/.bin', cwd, path.join(cwd, 'node_modules/.bin')].join(path.delimiter) };
    assert.equal((await failureFrom(prepare({ command: 'agent' }, { env }, cwd))).cause, 'missing');
    assert.match((await failureFrom(prepare({ command: './agent' }, { env }, cwd))).title, /relative path/);
    assert.deepEqual((await prepare({ command: '${workspaceFolder}/agent' }, { env }, cwd)).args, [
      path.join(cwd, 'agent'),
    ]);
  });

  it('still finds the user’s programs when the home folder is the workspace', async () => {
    const home = programs({ 'bin/agent': SCRIPT });
    const launch = await prepare({ command: 'agent' }, { home, env: { PATH: path.join(home, 'bin') } }, home);
    assert.deepEqual(launch.args, [path.join(home, 'bin/agent')]);
  });

  it('offers to install a missing built-in, and points at the setting for any other', async () => {
    const env = { PATH: tempFolder() };
    assert.equal((await failureFrom(prepare({ extends: 'codex' }, { env }))).remedies[0], 'install');
    assert.match(
      (await failureFrom(prepare({ command: 'agent --acp' }, { env }))).advice,
      /parley\.agents\.a\.command\. Arguments belong in args/,
    );
  });

  it('passes http.proxy on, with loopback exempt, unless the environment has a proxy', async () => {
    const settings = { proxy: 'http://me:made-up@127.0.0.1:1', noProxy: ['.example'] };
    const { env, secrets } = await prepare({ command: process.execPath }, settings);
    assert.deepEqual([env.HTTPS_PROXY, env.NO_PROXY], [settings.proxy, '.example,localhost,127.0.0.1,::1']);
    assert.ok(secrets.includes('made-up'));
    const own = await prepare(
      { command: process.execPath },
      { ...settings, env: { https_proxy: 'http://127.0.0.1:2' } },
    );
    assert.equal(own.env.HTTPS_PROXY, undefined);
  });
});
