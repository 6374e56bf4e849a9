import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gitRepository } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { until } from '../support/until.js';

const allow = ({ options }) => ({ optionId: options.find(({ kind }) => kind === 'allow_once').id });
const lastCall = ({ thread }) => thread.entries.findLast(({ kind }) => kind === 'tool');

describe('commands of the real agents', () => {
  let model, sessions, cwd;
  const open = (agent, setup) => sessions.open({ purpose: 'chat', agent, cwd, permissions: allow, ...setup });
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');

  const server = () => `: ${path.basename(cwd)}-server; while :; do touch beat; sleep 0.1; done`;
  const isRunning = () => processes().some((line) => line.includes(`${path.basename(cwd)}-server`));

  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  beforeEach(async () => {
    model = await scriptedModel();
    cwd = gitRepository({ 'a.txt': 'a\n' });
    const agents = { 'gemini-debug': { extends: 'gemini', args: ['--acp', '--debug'] } };
    sessions = testSessions(offlineLauncher(model, { folders: [cwd], agents }));
  });
  afterEach(async () => {
    await sessions.dispose();
    model.close();
  });

  it('gemini: the log gets nothing of the chat', async () => {
    model.script('gemini').add({ shell: 'echo private output' }, { say: 'Printed.' });
    const session = open('gemini');
    await session.prompt('private prompt');
    assert.equal(lastCall(session).text.trim(), 'private output');
    // Gemini holds its log back until it exits.
    await sessions.dispose();
    assert.doesNotMatch(sessions.logged.join('\n'), /private (prompt|output)/);
  });

  it('gemini: with --debug in its profile, one that fails shows as failed', async () => {
    model.script('gemini').add({ shell: 'echo broken; exit 3' }, { say: 'It failed.' });
    const session = open('gemini-debug');
    await session.prompt('go');
    const { status, exitCode, text } = lastCall(session);
    assert.deepEqual([status, exitCode, text.trim()], ['failed', 3, 'broken']);
  });

  for (const { agent, mode, step } of [
    { agent: 'claude-vertex', step: (command) => ({ tool: 'Bash', input: { command, run_in_background: true } }) },
    {
      agent: 'codex',
      mode: 'agent-full-access',
      step: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 250 } }),
    },
  ]) {
    it(`${agent}: one in the background shows as running until Stop ends it`, async () => {
      model.script(agent).add(step(server()), { say: 'Serving.' });
      const session = open(agent, { mode });
      await session.prompt('go');
      await until('its work', () => fs.existsSync(path.join(cwd, 'beat')));
      assert.deepEqual([lastCall(session).status, isRunning()], ['running', true]);
      await session.stop();
      await until('its end', () => !isRunning());
      assert.equal(lastCall(session).status, 'cancelled');
    });
  }

  it('codex: Stop ends the one that the turn waits for, though the process lives on', async () => {
    model.script('codex').add({ shell: server() }, { say: 'Back.' });
    const session = open('codex', { mode: 'agent-full-access' });
    await open('codex').start();
    void session.prompt('go');
    await until('the call', () => lastCall(session) && isRunning());
    await session.stop();
    await until('its end', () => !isRunning());
    assert.equal((await session.prompt('again')).text, 'Back.');
  });

  it('claude: a session whose own process is killed resumes, and its cost goes on', async () => {
    model.script('claude-vertex').add({ say: 'One' }, { say: 'Two' });
    const session = open('claude-vertex');
    await (await session.start()).rename('No call for a title');
    const first = await session.prompt('one');
    const rows = processes().map((line) => line.trim().split(/\s+/));
    const [adapter] = rows.find((row) => row[1] === `${process.pid}` && row.join().includes('claude-agent-acp'));
    for (const [pid] of rows.filter((row) => row[1] === adapter)) process.kill(Number(pid), 'SIGKILL');
    assert.ok((await session.prompt('two')).failure.remedies.includes('retry'));
    const second = await session.prompt('two');
    assert.deepEqual([second.text, second.cost], ['Two', first.cost]);
  });
});
