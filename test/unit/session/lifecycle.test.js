import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { handover } from '../../../src/model/transcript.ts';
import { isAlive, until, untilGone } from '../../support/until.js';
import { entriesOf, run, said, useSessions } from './harness.js';

const MODES = { currentModeId: 'auto', availableModes: ['auto', 'ask', 'plan'].map((id) => ({ id, name: id })) };
const modeOf = (session) => session.thread.meta.options.find(({ category }) => category === 'mode').value;

describe('a session and its process', () => {
  const setUp = useSessions();

  it('starts nothing until asked, then shares one process', async () => {
    const { agent, open } = setUp();
    const [one, two] = [open(), open()];
    assert.deepEqual(agent.launches(), []);
    const results = await Promise.all([one.prompt('one'), two.prompt('two')]);
    assert.deepEqual(
      results.map(({ text }) => text),
      ['You said: one', 'You said: two'],
    );
    assert.equal(agent.launches().length, 1);
    await one.close();
    assert.ok(isAlive(agent.launches()[0].pid));
    await two.close();
    await untilGone(agent.launches()[0].pid);
  });

  it('logs and skips banners, blank lines and CRLF', async () => {
    const { open, sessions } = setUp({ behaviour: { start: [{ stdout: 'Welcome to v2!\r\n\r\n[1]\n' }] } });
    assert.equal((await run(open(), [{ stdout: '\r\n{broken\n' }, { say: 'fine' }])).text, 'fine');
    assert.ok(sessions.logged.some((line) => line.endsWith('Welcome to v2!')));
  });

  it('names the exit code and the end of stderr', async () => {
    const { open } = setUp({ behaviour: { start: [{ stderr: 'env: node: not found\n' }, { crash: 127 }] } });
    const { failure } = await open().prompt('hi');
    assert.match(failure.title, /exited with code 127/);
    assert.match(failure.detail, /node: not found/);
    assert.deepEqual(failure.remedies, ['retry', 'showLog']);
  });

  it('shows the details of an internal error', async () => {
    const error = { code: -32603, message: 'Internal error', data: { details: 'the disk is on fire' } };
    const { failure } = await run(setUp().open(), [{ error }]);
    assert.match(JSON.stringify(failure), /the disk is on fire/);
    assert.doesNotMatch(JSON.stringify(failure), /object Object/);
    assert.deepEqual(failure.remedies.slice(0, 2), ['retry', 'showLog']);
  });

  it('refuses another version of the protocol', async () => {
    const { failure } = await setUp({ behaviour: { protocolVersion: 7 } })
      .open()
      .prompt('hi');
    assert.match(failure.title, /version 7/);
  });

  it('shows the stage of a silent start, which Stop ends', async () => {
    const { agent, open } = setUp({ behaviour: { on: { initialize: [{ hang: true }] } } });
    const session = open();
    const turn = session.prompt('hi');
    await until('the handshake', () => agent.received('initialize').length === 1);
    assert.equal(session.stage.label, 'Starting Fake');
    await session.stop();
    assert.equal((await turn).stop, 'cancelled');
    await untilGone(agent.launches()[0].pid);
  });

  it('gives up on a silent start at the limit, and waits for a slow one', async () => {
    const behaviour = { on: { initialize: [{ wait: 'slow' }] } };
    const { agent, open } = setUp({ behaviour });
    const { failure } = await open({ timeouts: { startMs: 1 } }).prompt('hi');
    assert.equal(failure.cause, 'timeout');
    const turn = open().prompt('hi');
    await until('the handshake', () => agent.received('initialize').length > 0);
    agent.release('slow');
    assert.equal((await turn).stop, 'end_turn');
  });

  it('keeps the transcript when the agent dies, and resumes without sending anything again', async () => {
    const { agent, open } = setUp();
    const session = open();
    const { stop, text, failure } = await run(session, [{ say: 'half an ans' }, { crash: 3 }]);
    assert.deepEqual([stop, text, failure.cause], ['failed', 'half an ans', 'crash']);
    await session.prompt('next');
    assert.equal(agent.received('session/resume')[0].sessionId, agent.received('session/prompt')[0].sessionId);
    assert.deepEqual(agent.prompts().slice(1), ['next']);
  });

  it('starts anew after the agent died while it was being given an effort', async () => {
    const options = ['low', 'high'].map((value) => ({ value, name: value }));
    const configOptions = [
      { id: 'effort', name: 'Effort', category: 'thought_level', type: 'select', currentValue: 'low', options },
    ];
    const { agent, open } = setUp({
      behaviour: { configOptions, on: { 'session/set_config_option': [{ crash: 1 }] } },
    });
    const session = open({ effort: 'high' });
    assert.equal((await session.prompt('one')).failure.cause, 'crash');
    agent.behave({ on: {} });
    assert.equal((await session.prompt('two')).text, 'You said: two');
  });

  it('closes a session that was given up while it opened, on a process that lives on', async () => {
    const { agent, open } = setUp({ behaviour: { on: { 'session/new': [{ wait: 'open' }] } } });
    const [first, second] = [open(), open()];
    const starts = [first.start(), assert.rejects(second.start(), /closed|cancelled/)];
    await until('both requests', () => agent.received('session/new').length === 2);
    await second.close();
    agent.release('open');
    await Promise.all(starts);
    await until('the close', () => agent.received('session/close').length === 1);
    assert.notEqual(agent.received('session/close')[0].sessionId, first.conversation.id);
  });

  it('leaves no descendant when the chat closes', async () => {
    const { agent, open } = setUp();
    const session = open();
    await run(session, [{ grandchild: true }, { grandchild: { detached: true } }]);
    await session.close();
    assert.equal(agent.grandchildren().length, 2);
    for (const pid of agent.grandchildren()) await untilGone(pid);
  });

  it('leaves no descendant when the host is killed', async () => {
    const { agent, cwd } = setUp({
      behaviour: {
        ignoreSigterm: true,
        reply: [{ grandchild: true }, { grandchild: { detached: true } }, { hang: true }],
      },
    });
    const script = path.join(import.meta.dirname, 'doomed-host.js');
    const host = spawn(process.execPath, [
      '--import',
      './test/support/load-source.js',
      script,
      JSON.stringify(agent.profile),
      cwd,
    ]);
    await until('the grandchildren', () => agent.grandchildren().length === 2);
    host.kill('SIGKILL');
    await once(host, 'exit');
    for (const pid of [agent.launches()[0].pid, ...agent.grandchildren()]) await untilGone(pid);
  });

  it('stops an agent that sends a message past the limit', async () => {
    const { failure } = await run(setUp().open(), [
      { repeat: 34, steps: [{ stdout: 'x'.repeat(2 ** 20) }] },
      { hang: true },
    ]);
    assert.match(failure.title, /more than 32 MiB/);
  });

  it('closes when idle and comes back in the mode that was picked', async () => {
    const { agent, open } = setUp({ behaviour: { modes: MODES }, profile: { mode: 'ask' } });
    const session = open();
    await session.start();
    assert.equal(modeOf(session), 'ask');
    await session.setOption('parley:mode', 'plan');
    session.setup.timeouts = { idleMs: 1 };
    await session.prompt('one');
    await untilGone(agent.launches()[0].pid);
    await session.prompt('two');
    assert.equal(modeOf(session), 'plan');
    assert.deepEqual(
      session.thread.entries.map(({ kind }) => kind),
      ['user', 'message', 'turn', 'user', 'message', 'turn'],
    );
  });

  it('sends nothing to an agent that will not take the asking mode', async () => {
    const on = { 'session/set_mode': [{ error: { code: -32602, message: 'no such mode' } }] };
    const { agent, open } = setUp({ behaviour: { modes: MODES, on }, profile: { mode: 'ask' } });
    assert.equal((await open().prompt('hi')).stop, 'failed');
    assert.deepEqual(agent.prompts(), []);
  });

  it('passes other folders only to an agent that takes them', async () => {
    for (const [capability, expected] of [
      [{}, ['/other']],
      [undefined, undefined],
    ]) {
      const { agent, open } = setUp({
        behaviour: { capabilities: { sessionCapabilities: { additionalDirectories: capability } } },
      });
      await open({ folders: ['/other'] }).start();
      assert.deepEqual(agent.received('session/new')[0].additionalDirectories, expected);
    }
  });
});

describe('reopening a chat', () => {
  const setUp = useSessions();
  const LOAD_ONLY = { capabilities: { sessionCapabilities: {} } };
  const chunk = (text) => ({ update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } });

  async function secondTurn(behaviour) {
    const made = setUp({ behaviour });
    const session = made.open();
    await session.prompt('one');
    await session.suspend();
    return { ...made, session, result: await session.prompt('two') };
  }

  for (const [how, on] of Object.entries({
    'before it answers': {},
    nothing: { 'session/load': [{ result: {} }] },
    'after it answers': { 'session/load': [{ after: [{ repeat: 50, steps: [chunk('old')] }] }] },
  })) {
    it(`shows the transcript once when the agent replays ${how}`, async () => {
      const { session } = await secondTurn({ ...LOAD_ONLY, on });
      assert.deepEqual(
        entriesOf(session, 'message').map(({ text }) => text),
        ['You said: one', 'You said: two'],
      );
      assert.equal(entriesOf(session, 'user').length, 2);
    });
  }

  it('shows what the agent does by itself between a resume and the next prompt', async () => {
    const on = { 'session/resume': [{ after: [{ wait: 'due' }, chunk('scheduled')] }] };
    const { agent, open } = setUp({ behaviour: { on } });
    const session = open();
    await session.prompt('one');
    await session.suspend();
    await session.start();
    agent.release('due');
    await said(session, 'scheduled');
  });

  it('offers a new session when loading fails, and hands it the transcript', async () => {
    const on = { 'session/load': [{ error: { code: -32002, message: 'Resource not found' } }] };
    const { agent, session, result } = await secondTurn({ ...LOAD_ONLY, on });
    assert.equal(result.failure.remedies[0], 'newSession');
    await session.startOver();
    await session.prompt('three');
    assert.match(agent.prompts().at(-1), /^three[^]*You said: one/);
  });

  it('hands over another chat’s transcript once, though the message that had it was stopped unsent', async () => {
    const { agent, open } = setUp();
    const [earlier, session] = [open(), open({ ownProcess: true })];
    await earlier.prompt('the goal');
    const stopped = session.prompt({ text: 'Continue', attachments: [handover(earlier.thread, 'Fake')] });
    await Promise.all([session.stop(), stopped]);
    for (const text of ['go on', 'more']) await session.prompt(text);
    assert.deepEqual(
      agent.prompts().map((prompt) => prompt.includes('# Goal')),
      [false, true, false],
    );
  });

  it('goes on by itself with an agent that cannot load', async () => {
    const { agent, result } = await secondTurn({ capabilities: { loadSession: false, sessionCapabilities: {} } });
    assert.equal(result.stop, 'end_turn');
    assert.match(agent.prompts().at(-1), /^two[^]*You said: one/);
  });
});
