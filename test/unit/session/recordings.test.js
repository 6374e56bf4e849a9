// Wire traffic of the real agents, cut to what each case asserts.
import assert from 'node:assert/strict';
import path from 'node:path';
import { tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until } from '../../support/until.js';
import { entriesOf, said } from './harness.js';

describe('recorded agents', () => {
  let sessions;
  afterEach(() => sessions.dispose());

  /** With `kind`, every request gets the option of that kind. */
  function replay(name, kind) {
    const cwd = tempFolder({ 'math.js': '' });
    const args = [
      path.join(import.meta.dirname, 'replay-agent.js'),
      path.join(import.meta.dirname, 'recordings', `${name}.jsonl`),
      cwd,
    ];
    const agents = { recorded: { extends: name.split('-')[0], command: process.execPath, args } };
    const permissions = kind && (({ options }) => ({ optionId: options.find((option) => option.kind === kind).id }));
    sessions = testSessions(testLauncher({ agents }));
    return sessions.open({ purpose: 'chat', agent: 'recorded', cwd, permissions });
  }

  it('Claude repeats a command’s output after its deltas, and it shows once', async () => {
    const session = replay('claude-shell-terminal-output-delta', 'allow_once');
    const { tokens, cost } = await session.prompt('go');
    const [{ text, exitCode, status }] = entriesOf(session, 'tool');
    assert.deepEqual([text.match(/\d/g).join(''), exitCode, status], ['1234567', 0, 'completed']);
    assert.equal(tokens.total, 2480);
    assert.ok(cost.amount > 0);
  });

  it('Claude’s subagent works and asks after the turn has ended', async () => {
    const session = replay('claude-subagent-background');
    let ended = 0;
    session.on('backgroundEnded', () => ended++);
    assert.equal((await session.prompt('go')).text, 'Delegating.\n\nThe subagent is on it.');
    const pending = await until('the request', () => sessions.requests.list()[0]);
    assert.deepEqual([pending.request.subagent, pending.request.command], ['Inspect math.js', 'touch sub.txt']);
    pending.reply({ optionId: 'allow-once' });
    await said(session, 'The subagent found the bug.');
    const parents = entriesOf(session, 'tool').map(({ parent }) => session.thread.entries[parent].kind);
    assert.deepEqual([parents, ended], [['subagent', 'subagent'], 1]);
  });

  for (const name of ['claude-cancel-permission', 'gemini-cancel-permission']) {
    it(`${name}: Stop ends the request and the turn`, async () => {
      const session = replay(name);
      const turn = session.prompt('go');
      await until('the request', () => sessions.requests.list()[0]);
      await session.stop();
      assert.deepEqual([(await turn).stop, entriesOf(session, 'tool').at(-1).status], ['cancelled', 'cancelled']);
    });
  }

  it('Codex ends its turn on a rejection, which is no Stop', async () => {
    const session = replay('codex-edit-reject', 'reject_once');
    const { stop, endedByRejection } = await session.prompt('go');
    assert.deepEqual([stop, endedByRejection, entriesOf(session, 'tool')[0].status], ['cancelled', true, 'rejected']);
  });

  it('Codex’s rate limit comes as a reply, and is a failure', async () => {
    const { stop, text, failure } = await replay('codex-error-429').prompt('go');
    assert.deepEqual([stop, text, failure.cause], ['failed', '', 'rate-limit']);
    assert.ok(failure.remedies.includes('rescue'));
  });

  it('Claude on Vertex without credentials leads to the cloud login', async () => {
    const { failure } = await replay('claude-vertex-no-adc').prompt('go');
    assert.ok(failure.remedies.includes('cloudLogin'));
  });
});
