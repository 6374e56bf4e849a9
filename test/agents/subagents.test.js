import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { gitRepository } from '../support/folders.js';
import { offlineLauncher } from '../support/launcher.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';
import { until } from '../support/until.js';

const collaborate = (tool, input) => ({ namespace: 'collaboration', tool, input });
const SPAWN = collaborate('spawn_agent', { task_name: 'writer', message: 'Write b.txt', fork_turns: 'none' });
const WAIT = collaborate('wait_agent', { timeout_ms: 60_000 });
const entriesOf = ({ thread }, wanted) => thread.entries.filter(({ kind }) => kind === wanted);
const statuses = (session) => entriesOf(session, 'subagent').map(({ status }) => status);
const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));

describe('Codex’s subagents', () => {
  let model, sessions, cwd, parent, child;
  const open = (setup) => sessions.open({ purpose: 'chat', agent: 'codex', cwd, ...setup });

  beforeEach(async () => {
    model = await scriptedModel();
    cwd = gitRepository({ 'a.txt': 'a\n' });
    sessions = testSessions(offlineLauncher(model, { folders: [cwd] }));
    [parent, child] = [[], []];
    // The two call the model in no fixed order, so each has steps of its own.
    const next = ({ headers }) => (headers['x-openai-subagent'] ? child : parent).shift() ?? { say: 'Done.' };
    model.script('codex').add(Object.assign(next, { always: true }));
  });
  afterEach(async () => {
    await sessions.dispose();
    model.close();
  });

  it('one asks for itself, and after a resume a message to it does not show it at work', async () => {
    parent.push(SPAWN, WAIT);
    child.push({ write: path.join(cwd, 'b.txt'), content: 'b\n' });
    const session = open();
    const turn = session.prompt('Delegate');
    const { request, reply } = await until('a request', () => sessions.requests.list()[0]);
    assert.deepEqual([request.subagent, statuses(session)], ['Writer', ['waiting']]);
    reply({ optionId: request.options.find(({ kind }) => kind === 'allow_once').id });
    await turn;
    await session.suspend();

    parent.push(collaborate('send_message', { target: 'writer', message: 'Thanks' }));
    await session.prompt('Thank it');
    assert.deepEqual([statuses(session), session.reducer.busy], [['completed', 'completed'], false]);
  });

  it('one that fails says why', async () => {
    parent.push(SPAWN, WAIT);
    child.push({ status: 400, message: 'No such model' });
    const session = open();
    await session.prompt('Delegate');
    await until('its failure', () => statuses(session)[0] === 'failed');
    const [notice] = entriesOf(session, 'notice');
    assert.match(notice.text, /No such model/);
    assert.equal(session.thread.entries[notice.parent].title, 'Writer');
  });

  describe('and their processes', () => {
    before(function () {
      if (process.platform === 'win32') this.skip();
    });

    it('one ends when Codex dies behind its adapter', async () => {
      parent.push(SPAWN);
      child.push({ say: ['Working', new Promise(() => {})] });
      const session = open();
      await session.prompt('Delegate');
      await until('its words', () => entriesOf(session, 'message').some(({ text }) => text === 'Working'));
      const rows = processes();
      const [adapter] = rows.find((row) => row[1] === `${process.pid}` && row.join().includes('codex-acp'));
      const below = (id) => rows.filter((row) => row[1] === id).flatMap(([pid]) => [pid, ...below(pid)]);
      for (const pid of below(adapter)) process.kill(Number(pid), 'SIGKILL');
      await until('its end', () => !session.reducer.busy);
      assert.deepEqual(statuses(session), ['cancelled']);
    });

    it('stopping one ends its command, though the process lives on', async () => {
      const name = `${path.basename(cwd)}-server`;
      const isRunning = () => processes().some((row) => row.join().includes(name));
      parent.push(SPAWN);
      child.push({ shell: `: ${name}; while :; do sleep 0.1; done` });
      const session = open({ mode: 'agent-full-access' });
      await open().start();
      await session.prompt('Delegate');
      const call = await until('its command', () => isRunning() && entriesOf(session, 'tool')[0]);
      await session.stopSubagent(call.parent);
      await until('the command’s end', () => !isRunning());
      assert.deepEqual(statuses(session), ['cancelled']);
      assert.equal((await session.prompt('Go on')).text, 'Done.');
    });
  });
});
