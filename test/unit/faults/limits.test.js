import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { nestsDeeper } from '../../../src/agents/acp/nesting.ts';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { Feed } from '../../../src/chats/feed.ts';
import { OpenChats } from '../../../src/chats/open-chats.ts';
import { LIMITS } from '../../../src/model/limits.ts';
import { emptyThread } from '../../../src/model/thread.ts';
import { tempFolder } from '../../support/folders.js';
import { until } from '../../support/until.js';
import { command, entriesOf, run, useSessions } from '../session/harness.js';

const MIB = 2 ** 20;
const FLOODER = { args: [path.join(import.meta.dirname, 'flood-agent.js')] };
const update = (fields) => ({ method: 'session/update', params: { sessionId: 's', update: fields } });
const call = (fields) => ({ sessionUpdate: 'tool_call', toolCallId: 't$n', title: 'Call', ...fields });
const output = (text) => [{ type: 'content', content: { type: 'text', text } }];

describe('limits', () => {
  const setUp = useSessions();

  it('end a turn of endless entries, keep them, and take no further prompt', async () => {
    const { open, cwd } = setUp({ profile: FLOODER });
    const entries = Array.from({ length: 99_000 }, () => ({ kind: 'notice', severity: 'info', title: '', text: '' }));
    const session = open({ thread: { ...emptyThread('fake', cwd), entries } });
    const { failure } = await run(session, { message: update(call({ status: 'completed' })) });
    assert.match(failure.title, /This chat is full/);
    assert.equal(entriesOf(session, 'tool').length, 999);
    assert.match((await session.prompt('more')).failure.title, /This chat is full/);
  });

  it('end a turn of endless output', async () => {
    const { open, cwd } = setUp({ profile: FLOODER });
    const text = 'x'.repeat(10 * MIB);
    const entries = Array.from({ length: 25 }, () => ({ kind: 'message', text }));
    const session = open({ thread: { ...emptyThread('fake', cwd), entries } });
    const { failure } = await run(session, { message: update(call({ content: output('$padding') })), padding: MIB });
    assert.match(failure.title, /This chat is full/);
    assert.equal(entriesOf(session, 'tool').length, 6);
  });

  it('stop an agent that nests too deeply, and let one that does not go on', async () => {
    const session = setUp().open();
    const nested = (depth) => {
      const text = JSON.stringify({ jsonrpc: '2.0', ...update(call({ rawInput: 'X' })) });
      return [{ stdout: `${text.replace('"X"', '['.repeat(depth) + ']'.repeat(depth))}\n` }];
    };
    assert.equal((await run(session, nested(150))).stop, 'end_turn');
    assert.match((await run(session, [...nested(100_000), { hang: true }])).failure.title, /nested over 200 deep/);
  });

  it('measure the depth of any JSON', () => {
    const depthOf = (value) =>
      value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
    const stringUnit = fc.constantFrom('[', '{', ']', '"', '\\', 'a');
    const agrees = (value, limit) => nestsDeeper(JSON.stringify(value), limit) === depthOf(value) > limit;
    fc.assert(fc.property(fc.jsonValue({ stringUnit, depthSize: 'large' }), fc.nat(4), agrees), { seed: 1 });
  });

  it('stop an agent that asks for files and reads no answer', async () => {
    const text = 'x'.repeat(8 * MIB);
    const { sessions, open } = setUp({ profile: FLOODER });
    sessions.host.files = { read: async () => text };
    const message = { id: 'r$n', method: 'fs/read_text_file', params: { sessionId: 's', path: 'a' } };
    assert.match((await run(open(), { message, deaf: true, times: 40 })).failure.title, /answers unread/);
  });

  it('turn away requests past a hundred that wait', async () => {
    const { agent, open, pending } = setUp();
    void run(open(), [{ all: Array.from({ length: 101 }, (_, n) => ({ permission: command(`run ${n}`) })) }]);
    await pending(100);
    const { error } = await until('the refusal', () => agent.answers()[0]);
    assert.match(JSON.stringify(error), /100 requests are waiting/);
  });

  it('keep a flood of stderr out of the log', async () => {
    const { sessions, open } = setUp({ profile: FLOODER });
    const session = open({ timeouts: { stopMs: 1 } });
    void run(session, { message: { n: '$n' }, to: 'stderr' });
    await until('the note', () => sessions.logged.at(-1).includes('are left out'));
    await session.stop();
    assert.ok(sessions.logged.length < 5010);
  });

  it('cut a terminal that floods, for the chat, the view and the agent', async () => {
    const { agent, open } = setUp();
    const session = open();
    const terminal = { terminalId: '$made.terminalId' };
    const args = ['-e', `process.stdin.resume(); process.stdout.write('y'.repeat(${40 * MIB}))`];
    await run(session, [
      { request: 'terminal/create', params: { command: process.execPath, args, outputByteLimit: 1000 }, as: 'made' },
      { update: call({ content: [{ type: 'terminal', ...terminal }] }) },
      { request: 'terminal/wait_for_exit', params: terminal },
      { request: 'terminal/output', params: terminal },
    ]);
    const { text } = entriesOf(session, 'tool')[0];
    assert.ok(text.length < LIMITS.entryText + 100 && text.endsWith('no more than 32 MiB of this.]'));
    assert.equal(agent.answers('terminal/output')[0].result.output.length, 1000);
    assert.ok(JSON.stringify(new Feed(session, () => {}).snapshot()).length < 2 * LIMITS.shownOutput);
  });

  it('send no message that the agent could not read', async () => {
    const { agent, open } = setUp();
    const content = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(5_000_000) };
    const attachments = Array.from({ length: 7 }, (_, id) => ({ id: String(id), label: 'a.png', icon: '', content }));
    const { failure } = await open().prompt({ text: 'Look', attachments });
    assert.match(failure.title, /over 32 MiB/);
    const audio = { ...attachments[0], content: { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' } };
    assert.match((await open().prompt({ text: 'Hear', attachments: [audio] })).failure.title, /takes no audio/);
    assert.deepEqual(agent.prompts(), []);
  });

  it('keep a chat’s file near the size of the chat', async () => {
    const { sessions, cwd } = setUp();
    const chats = new OpenChats(sessions, new ChatStore(tempFolder()));
    const { id, session } = chats.create({ agent: 'fake', cwd });
    const at = session.reducer.add({ kind: 'user', text: '', attachments: [], time: 0 });
    for (const letter of 'abcdefghi') {
      session.reducer.set(at, { text: letter.repeat(8 * MIB) });
      await chats.flush();
    }
    const { thread, size } = await chats.store.read(id);
    assert.ok(size < 17 * MIB && thread.entries[0].text === session.thread.entries[0].text);
  });

  it('refuse a stored chat of over 1 GiB unread, and list the others', async () => {
    const store = new ChatStore(tempFolder());
    for (const id of ['huge', 'small']) await store.create(id, emptyThread('fake', '/w'));
    fs.truncateSync(store.fileOf('huge'), 2 ** 30 + 1);
    await assert.rejects(store.read('huge'), /over 1 GiB/);
    assert.deepEqual(
      (await store.list()).map(({ id }) => id),
      ['small'],
    );
  });
});
