import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readText, tempFolder, writeFiles } from '../../support/folders.js';
import { until, untilGone } from '../../support/until.js';
import { command, entriesOf, run, useSessions } from './harness.js';

const OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];
const ask = (toolCall, more) => ({
  request: 'session/request_permission',
  params: { toolCall, options: OPTIONS },
  ...more,
});
const outcomes = (agent) =>
  agent.answers('session/request_permission').map(({ result }) => result.outcome.optionId ?? 'cancelled');

describe('permission requests', () => {
  const setUp = useSessions();

  it('queues three from two chats, two with one id, and answers each once', async () => {
    const { agent, open, pending } = setUp();
    const [one, two] = [open({ title: 'One' }), open({ title: 'Two' })];
    const twins = ['ls', 'pwd'].map((line) => ask({ toolCallId: 'same', ...command(line) }));
    const turns = [run(one, [{ all: twins }]), run(two, [{ permission: command('date') }])];
    const waiting = await pending(3);
    assert.deepEqual(
      waiting.map(({ asker, request }) => `${asker.title} ${request.command}`).sort((a, b) => a.localeCompare(b)),
      ['One ls', 'One pwd', 'Two date'],
    );
    for (const request of waiting) {
      request.reply({ optionId: 'allow' });
      request.reply({ optionId: 'reject' });
    }
    await Promise.all(turns);
    assert.deepEqual(outcomes(agent), ['allow', 'allow', 'allow']);
  });

  it('cancels an open request on Stop, and takes requests again afterwards', async () => {
    const { agent, open, pending, sessions } = setUp();
    const session = open();
    void run(session, [{ permission: command('ls') }]);
    await pending();
    assert.equal(session.status, 'waiting');
    await session.stop();
    assert.deepEqual([outcomes(agent), sessions.requests.list()], [['cancelled'], []]);
    assert.equal(entriesOf(session, 'tool')[0].status, 'cancelled');
    void run(session, [{ permission: command('ls') }]);
    await pending();
  });

  it('drops a request that the agent withdraws, or dies on', async () => {
    const { agent, open, pending } = setUp();
    const turn = run(open(), [
      ask({ toolCallId: 'a' }, { withdrawOn: 'withdraw' }),
      { wait: 'again' },
      { all: [ask({ toolCallId: 'b' }), [{ wait: 'die' }, { crash: 1 }]] },
    ]);
    for (const [gate, count] of [
      ['withdraw', 1],
      ['again', 0],
      ['die', 1],
    ]) {
      await pending(count);
      agent.release(gate);
    }
    assert.equal((await turn).stop, 'failed');
    await pending(0);
  });

  it('completes a bare request with the diff that came earlier, and keeps it after a rejection', async () => {
    const { cwd, open, pending } = setUp();
    const diff = { type: 'diff', path: path.join(cwd, 'a.txt'), oldText: 'a', newText: 'b' };
    const session = open();
    const turn = run(session, [
      { update: { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Edit', kind: 'edit', content: [diff] } },
      ask({ toolCallId: 't' }),
      { update: { sessionUpdate: 'tool_call_update', toolCallId: 't', status: 'failed', content: [] } },
    ]);
    const [waiting] = await pending();
    assert.deepEqual([waiting.request.diffs, waiting.request.paths], [[diff], [diff.path]]);
    waiting.reply({ optionId: 'reject' });
    await turn;
    const [{ status, content, decision }] = entriesOf(session, 'tool');
    assert.deepEqual([status, content, decision], ['rejected', [diff], 'Reject']);
  });

  it('answers by a rule for one time only, and asks for what goes past it', async () => {
    const { agent, open, pending } = setUp({ rules: [{ action: 'allow', command: 'npm test' }] });
    const session = open();
    const lines = ['npm test && rm -r x', 'npm test $(rm -r x)', 'npm test > f'];
    const turn = run(session, [
      { permission: command('npm test') },
      { all: lines.map((line) => ({ permission: command(line) })) },
    ]);
    for (const waiting of await pending(3)) waiting.reply({ optionId: 'reject' });
    await turn;
    assert.deepEqual(outcomes(agent), ['allow', 'reject', 'reject', 'reject']);
    assert.match(entriesOf(session, 'tool')[0].decision, /rule: Allow "npm test"/);
  });

  it('does not let an allowed command vouch for a later request under its id', async () => {
    const { open, pending } = setUp({ rules: [{ action: 'allow', command: 'ls' }] });
    void run(open(), [ask({ toolCallId: 't', ...command('ls') }), ask({ toolCallId: 't', title: 'rm -r x' })]);
    assert.equal((await pending())[0].request.title, 'rm -r x');
  });

  it('puts a reject rule before a policy that allows', async () => {
    const { agent, open } = setUp({ rules: [{ action: 'reject', command: 'git push' }] });
    await run(open({ permissions: () => ({ optionId: 'allow' }) }), [{ permission: command('make; git push -f') }]);
    assert.deepEqual(outcomes(agent), ['reject']);
  });

  it('withdraws a request to visit a page once the agent says it was visited', async () => {
    const { agent, open, pending } = setUp();
    const params = { mode: 'url', message: 'Sign in', url: 'https://example.com/', elicitationId: 'e' };
    const complete = [{ wait: 'visited' }, { notify: 'elicitation/complete', params: { elicitationId: 'e' } }];
    const turn = run(open(), [{ all: [{ request: 'elicitation/create', params }, complete] }]);
    await pending();
    agent.release('visited');
    await turn;
    assert.deepEqual(agent.answers()[0].result, { action: 'accept' });
  });

  it('takes a form question to the queue and its answer back', async () => {
    const { agent, open, pending } = setUp();
    const requestedSchema = {
      properties: { n: { type: 'integer', minimum: 1 }, c: { type: 'string', enum: ['a'] } },
      required: ['n'],
    };
    const turn = run(open(), [
      { request: 'elicitation/create', params: { mode: 'form', message: 'How?', requestedSchema } },
    ]);
    const [waiting] = await pending();
    assert.deepEqual(
      waiting.request.fields.map(({ type, required }) => [type, required]),
      [
        ['integer', true],
        ['choice', false],
      ],
    );
    waiting.reply({ action: 'accept', content: { n: 2 } });
    await turn;
    assert.deepEqual(agent.answers()[0].result, { action: 'accept', content: { n: 2 } });
  });
});

describe('fs/*', () => {
  const setUp = useSessions();
  const read = (file, more) => ({ request: 'fs/read_text_file', params: { path: file, ...more } });
  const write = (file, content) => ({ request: 'fs/write_text_file', params: { path: file, content } });

  it('reads lines, reports a missing file, and writes inside the workspace', async () => {
    const { agent, cwd, open } = setUp({ files: { 'a.txt': '1\n2\n3\n' } });
    await run(open(), [read('$cwd/a.txt', { line: 2, limit: 1 }), read('$cwd/none'), write('$cwd/new/b.txt', 'b')]);
    const [lines, missing] = agent.answers();
    assert.deepEqual([lines.result.content, missing.error.code, readText(cwd, 'new/b.txt')], ['2\n', -32002, 'b']);
  });

  it('asks before it goes outside, by "..", a link or a dangling link', async () => {
    const { agent, cwd, open, pending } = setUp();
    const outside = tempFolder({ 'secret.txt': 'secret' });
    fs.symlinkSync(outside, path.join(cwd, 'link'));
    fs.symlinkSync(path.join(outside, 'new.txt'), path.join(cwd, 'dangling'));
    const steps = [
      read(`$cwd/${path.relative(cwd, outside)}/secret.txt`),
      read('$cwd/link/secret.txt'),
      write('$cwd/dangling', 'x'),
    ];
    const turn = run(open(), [{ all: steps }]);
    for (const waiting of await pending(3)) {
      assert.equal(path.dirname(waiting.request.paths[0]), outside);
      waiting.reply({ optionId: 'reject' });
    }
    await turn;
    assert.deepEqual(
      agent.answers().map(({ error }) => Boolean(error)),
      [true, true, true],
    );
    assert.deepEqual(fs.readdirSync(outside), ['secret.txt']);
  });

  it('keeps what the user changed between a read and a write, and refuses an overlap', async () => {
    const { agent, cwd, open } = setUp({ files: { 'a.txt': '1\n2\n3\n4\n' } });
    const turn = run(open(), [
      read('$cwd/a.txt'),
      { wait: 'typed' },
      write('$cwd/a.txt', 'agent\n2\n3\n4\n'),
      write('$cwd/a.txt', 'agent\n2\n3\nagent\n'),
    ]);
    await until('the read', () => agent.answers().length === 1);
    writeFiles(cwd, { 'a.txt': '1\n2\n3\nuser\n' });
    agent.release('typed');
    await turn;
    assert.equal(readText(cwd, 'a.txt'), 'agent\n2\n3\nuser\n');
    assert.match(agent.answers()[2].error.data.details, /Read it again/);
  });
});

describe('terminal/*', () => {
  const setUp = useSessions();
  const create = (code, more) => ({
    request: 'terminal/create',
    params: { command: process.execPath, args: ['-e', code], ...more },
    as: 't',
  });
  const on = (method) => ({ request: `terminal/${method}`, params: { terminalId: '$t.terminalId' } });
  const call = {
    update: {
      sessionUpdate: 'tool_call',
      toolCallId: 'c',
      title: 'Run',
      content: [{ type: 'terminal', terminalId: '$t.terminalId' }],
    },
  };

  it('runs a command, shows all of its output, and gives the agent the end of it in whole characters', async () => {
    const { agent, open } = setUp();
    const session = open();
    await run(session, [
      create('process.stdout.write("ééé"); process.exitCode = 4', { outputByteLimit: 5 }),
      call,
      on('wait_for_exit'),
      on('output'),
      on('release'),
      on('output'),
    ]);
    const [, exit, output, , afterRelease] = agent.answers();
    assert.deepEqual([exit.result.exitCode, output.result.output, output.result.truncated], [4, 'éé', true]);
    assert.ok(afterRelease.error);
    assert.equal(entriesOf(session, 'tool')[0].exitCode, 4);
  });

  it('runs a line with no arguments in a shell, and reports a missing program', async () => {
    const { agent, open } = setUp();
    const start = (params) => [{ request: 'terminal/create', params, as: 't' }, on('wait_for_exit'), on('output')];
    await run(open(), [
      ...start({ command: 'echo a&& echo b' }),
      ...start({ command: 'no-such-program', args: ['x'] }),
    ]);
    const [shell, missing] = agent.answers('terminal/output').map(({ result }) => result);
    assert.match(shell.output, /^a\s+b\s+$/);
    assert.notEqual(missing.exitStatus.exitCode, 0);
    assert.match(missing.output, /no-such-program/);
  });

  it('ends a running command with its session', async () => {
    const { open } = setUp();
    const session = open();
    await run(session, [create('console.log(String(process.pid)); setInterval(() => {}, 1000)'), call]);
    const pid = await until('its pid', () => Number(entriesOf(session, 'tool')[0].text));
    await session.close();
    await untilGone(pid);
  });
});
