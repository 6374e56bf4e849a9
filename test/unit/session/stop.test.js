import assert from 'node:assert/strict';
import { until } from '../../support/until.js';
import { entriesOf, run, said, useSessions } from './harness.js';

const STUCK = [{ ignoreCancel: true }, { say: 'streaming' }, { hang: true }];
const running = (toolCallId) => ({
  update: { sessionUpdate: 'tool_call', toolCallId, title: toolCallId, kind: 'execute', status: 'in_progress' },
});
const subagent = (sessionId) => ({
  update: { sessionUpdate: 'subagent_update', sessionId, capabilities: { cancel: {} } },
});
const statuses = (session) => entriesOf(session, 'tool').map(({ status }) => status);

describe('Stop', () => {
  const setUp = useSessions();

  it('marks the turn’s calls at once, takes later news of them, and leaves earlier work alone', async () => {
    const { agent, open } = setUp();
    const session = open();
    await run(session, [running('server'), subagent('earlier')]);
    const done = { update: { sessionUpdate: 'tool_call_update', toolCallId: 'quick', status: 'completed' } };
    const steps = [running('slow'), running('quick'), subagent('own'), { say: 'streaming' }, { wait: 'end' }, done];
    void run(session, [{ ignoreCancel: true }, ...steps]);
    await said(session, 'streaming');
    const stopped = session.stop();
    assert.deepEqual(statuses(session), ['running', 'cancelled', 'cancelled']);
    await until('both cancels', () => agent.received('session/cancel').length === 2);
    agent.release('end');
    await stopped;
    assert.deepEqual(statuses(session), ['running', 'cancelled', 'completed']);
    const cancelled = agent.received('session/cancel').map(({ sessionId }) => sessionId);
    assert.deepEqual(cancelled, [session.conversation.id, 'own']);
  });

  it('ends an earlier subagent that the turn has set to work again', async () => {
    const { agent, open } = setUp();
    const session = open();
    const becomes = (state) => ({ update: { ...subagent('reused').update, state: { state } } });
    await run(session, [becomes('running'), becomes('idle'), subagent('earlier')]);
    void run(session, [becomes('running'), { say: 'streaming' }, { hang: true }]);
    await said(session, 'streaming');
    await session.stop();
    await session.prompt('next');
    const cancelled = agent.received('session/cancel').map(({ sessionId }) => sessionId);
    assert.deepEqual(cancelled, [session.conversation.id, 'reused']);
  });

  it('ends background work outside a turn by closing the session, which the next prompt resumes', async () => {
    const { agent, open } = setUp();
    const session = open();
    await session.prompt('one');
    await session.stop();
    assert.equal(agent.received('session/close').length, 0);
    await run(session, [running('server')]);
    await session.stop();
    assert.deepEqual([statuses(session), agent.received('session/close').length], [['cancelled'], 1]);
    assert.equal((await session.prompt('two')).text, 'You said: two');
    assert.equal(agent.received('session/resume').length, 1);
  });

  it('kills an agent that ignores it, and tells each chat that lost work why', async () => {
    const { agent, open } = setUp({ timeouts: { stopMs: 1 }, behaviour: { ignoreSigterm: true } });
    const [stuck, idle, working, serving] = [open({ title: 'Stuck' }), open(), open(), open()];
    await idle.prompt('before');
    await run(serving, [running('server')]);
    const turns = [run(stuck, STUCK), run(working, STUCK)];
    await Promise.all([said(stuck, 'streaming'), said(working, 'streaming')]);
    agent.behave({ ignoreSigterm: false });
    await stuck.stop();
    const [stopped, { failure }] = await Promise.all(turns);
    assert.deepEqual([stopped.stop, entriesOf(stuck, 'failure')], ['cancelled', []]);
    assert.match(failure.title, /^Fake ignored Stop in "Stuck"/);
    assert.equal(entriesOf(serving, 'notice')[0].title, failure.title);
    assert.equal((await idle.prompt('after')).text, 'You said: after');
    assert.equal(agent.received('session/resume').length, 1);
    assert.deepEqual([...entriesOf(idle, 'failure'), ...entriesOf(idle, 'notice')], []);
  });

  it('kills at the second press, but not a process that another chat uses', async () => {
    const { open } = setUp();
    const [stuck, other] = [open(), open()];
    const { connection } = await other.start();
    void run(stuck, STUCK);
    await said(stuck, 'streaming');
    void stuck.stop();
    void stuck.stop();
    assert.equal((await other.prompt('go')).text, 'You said: go');
    assert.ok(connection.alive);
    await other.close();
    const stopped = stuck.stop();
    assert.ok(!connection.alive);
    await stopped;
  });
});
