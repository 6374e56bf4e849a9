import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { Feed } from '../../../src/chats/feed.ts';
import { OpenChats } from '../../../src/chats/open-chats.ts';
import { LIMITS } from '../../../src/model/limits.ts';
import { applyPatch } from '../../../src/model/patch.ts';
import { shown } from '../../../src/model/shown.ts';
import { tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';

const asJson = (value) => JSON.parse(JSON.stringify(value));
const launcher = testLauncher();
const windowOn = (folder) => new OpenChats(testSessions(launcher), new ChatStore(folder));
const SETUP = { agent: 'claude', cwd: '/w' };
const say = ({ session }, text, kind = 'user') => session.reducer.add({ kind, text, attachments: [], time: 0 });
const texts = ({ entries }) => entries.map(({ text }) => text);

const id = fc.constantFrom('a', 'b', 'c');
const text = fc.oneof(
  { weight: 12, arbitrary: fc.string({ unit: 'binary', maxLength: 4 }) },
  { weight: 1, arbitrary: fc.constant('x'.repeat(LIMITS.shownOutput - 2)) },
);
const content = text.map((value) => ({ type: 'text', text: value }));
const of = (type, fields, requiredKeys = Object.keys(fields)) =>
  fc.record({ type: fc.constant(type), ...fields }, { requiredKeys: ['type', ...requiredKeys], noNullPrototype: true });
const status = fc.constantFrom('running', 'completed', 'failed', undefined);
const fields = fc.record({ status, text, content: fc.array(content, { maxLength: 2 }) }, { requiredKeys: [] });
const event = fc.oneof(
  of('chunk', { role: fc.constantFrom('user', 'message', 'thought'), content, messageId: id }, ['role', 'content']),
  of('tool', { id, fields, output: text, announced: fc.boolean() }, ['id', 'fields']),
  of('permission', { id, state: fc.constantFrom('waiting', 'allowed', 'rejected') }),
  of('plan', { id, items: fc.constant([]), text }),
  of('planRemoved', { id }),
  of('subagent', { id, status }),
  of('compaction', { id, status, append: text }),
  of('title', { title: fc.string() }),
);
const step = fc.oneof(
  { weight: 10, arbitrary: fc.record({ event, source: fc.constantFrom('', '', 'a') }) },
  { weight: 2, arbitrary: fc.constant({ flush: true }) },
  { weight: 1, arbitrary: fc.record({ truncate: fc.nat(8) }) },
);

function apply({ reducer }, { event: given, source, truncate }) {
  if (given) reducer.reduce(given, source);
  if (truncate !== undefined) reducer.truncate(truncate);
}

describe('replicas of a thread', () => {
  it('a snapshot and the patches after it equal the host’s thread', () => {
    const withoutCut = (entries) => asJson(entries).map(({ cut, ...entry }) => (cut ? { ...entry, cut } : entry));
    const property = fc.property(
      fc.array(step, { maxLength: 20 }),
      fc.array(step, { maxLength: 60, size: 'max' }),
      (before, after) => {
        const session = testSessions(launcher).open({ purpose: 'chat', ...SETUP });
        for (const one of before) apply(session, one);
        const feed = new Feed(session, (message) => {
          assert.equal(message.seq, ++replica.seq);
          for (const patch of asJson(message.patches)) applyPatch(replica, patch);
        });
        feed.reading = true;
        const replica = asJson(feed.snapshot());
        for (const one of after) {
          if (one.flush) feed.flush();
          apply(session, one);
        }
        feed.flush();
        feed.dispose();
        assert.deepEqual(withoutCut(replica.entries), asJson(session.thread.entries.map(shown)));
        assert.deepEqual(replica.meta, session.thread.meta);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('megabytes of reply in one frame reach the page whole, in messages that do not stall it', () => {
    const session = testSessions(launcher).open({ purpose: 'chat', ...SETUP });
    const messages = [];
    const feed = new Feed(session, ({ patches }) => messages.push(JSON.stringify(patches)));
    const replica = asJson(feed.snapshot());
    for (let n = 0; n < 100; n++) {
      session.reducer.reduce({
        type: 'chunk',
        role: 'message',
        content: { type: 'text', text: `${n}`.repeat(20_000) },
      });
    }
    feed.flush();
    for (const patch of messages.flatMap((message) => JSON.parse(message))) applyPatch(replica, patch);
    assert.equal(replica.entries[0].text.length, 3_800_000);
    assert.deepEqual(replica.entries, asJson(session.thread.entries));
    assert.ok(messages.every(({ length }) => length < 600_000));
  });

  it('the stored chat equals the host’s thread', async () => {
    const chats = windowOn(tempFolder());
    const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
      const chat = chats.create(SETUP);
      say(chat, 'first');
      for (const one of steps) {
        if (one.flush) void chats.flush();
        apply(chat.session, one);
        await new Promise(setImmediate);
      }
      await chats.close(chat);
      assert.deepEqual((await chats.store.read(chat.id)).thread, asJson(chat.session.thread));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('stored chats', () => {
  async function stored(...messages) {
    const folder = tempFolder();
    const chats = windowOn(folder);
    const chat = chats.create(SETUP);
    for (const message of messages) {
      say(chat, message);
      await chats.flush();
    }
    return { folder, chats, chat, file: chats.store.fileOf(chat.id) };
  }

  it('are not made for a chat with no prompt, whose draft is still kept', async () => {
    const { folder, chats, chat } = await stored();
    chat.setUnsent({ draft: 'half a thought' });
    await chats.flush();
    assert.deepEqual(await chats.store.list(), []);
    assert.equal((await windowOn(folder).reopen(chat.id, () => SETUP)).unsent.draft, 'half a thought');
  });

  it('lose only a torn last record, and go on after it', async () => {
    const { folder, chat, file } = await stored('one', 'twö', 'three');
    fs.truncateSync(file, fs.statSync(file).size - 9);
    const later = windowOn(folder);
    say(await later.reopen(chat.id, () => SETUP), 'four');
    await later.flush();
    assert.deepEqual(texts((await later.store.read(chat.id)).thread), ['one', 'twö', 'four']);
  });

  it('keep both windows’ work when they write at once', async () => {
    const { folder, chats, chat } = await stored('shared');
    const other = windowOn(folder);
    const twin = await other.reopen(chat.id, () => SETUP);
    say(chat, 'here');
    say(twin, 'there');
    await Promise.all([chats.flush(), other.flush()]);
    assert.deepEqual(texts((await chats.store.read(chats.storedId(chat))).thread), ['shared', 'here']);
    assert.deepEqual(texts((await chats.store.read(other.storedId(twin))).thread), ['shared', 'there']);
  });

  it('take their draft along when they fork, and leave the first file to be opened beside them', async () => {
    const { folder, chats, chat } = await stored('shared');
    chat.setUnsent({ draft: 'half a thought' });
    await chats.flush();
    const other = windowOn(folder);
    say(await other.reopen(chat.id, () => SETUP), 'there');
    await other.flush();
    say(chat, 'here');
    await chats.flush();
    assert.equal((await chats.store.readUnsent(chats.storedId(chat))).draft, 'half a thought');
    const first = await chats.reopen(chat.id, () => SETUP);
    assert.equal(await chats.reopen(chat.id, () => SETUP), first);
    say(first, 'on');
    await chats.flush();
    assert.deepEqual(texts((await chats.store.read(chat.id)).thread), ['shared', 'there', 'on']);
    assert.equal((await chats.store.list()).length, 2);
  });

  it('are whole, and the same chat, when reopened while they close', async () => {
    const { chats, chat } = await stored('one');
    chat.session.once('closed', () => say(chat, 'last words', 'message'));
    void chats.close(chat);
    const again = await chats.reopen(chat.id, () => SETUP);
    assert.deepEqual([again.id, ...texts(again.session.thread)], [chat.id, 'one', 'last words']);
  });

  it('keep a job that was started from them after a reload', async () => {
    const { folder, chat } = await stored('one');
    const later = windowOn(folder);
    say(await later.reopen(chat.id, () => SETUP), 'a rescue', 'job');
    await later.flush();
    assert.deepEqual(texts((await later.store.read(chat.id)).thread), ['one', 'a rescue']);
  });

  it('open in spite of a damaged draft, and are refused if their own file is empty', async () => {
    const { folder, chat, file } = await stored('one');
    fs.writeFileSync(path.join(folder, `${chat.id}.unsent.json`), '{"version":1,"dra');
    assert.deepEqual(texts((await windowOn(folder).reopen(chat.id, () => SETUP)).session.thread), ['one']);
    fs.truncateSync(file);
    await assert.rejects(
      windowOn(folder).reopen(chat.id, () => SETUP),
      /not a Parley chat/,
    );
  });

  it('are not changed by a second window that only looks', async () => {
    const { folder, chat, chats, file } = await stored();
    chat.session.reducer.add({ kind: 'user', text: 'running', attachments: [], time: 1 });
    await chats.flush();
    const before = fs.readFileSync(file);
    const other = windowOn(folder);
    const twin = await other.reopen(chat.id, () => SETUP);
    assert.equal(twin.session.thread.entries[1].title, 'This turn was interrupted');
    await other.close(twin);
    assert.deepEqual(fs.readFileSync(file), before);
  });

  it('catch up once storage works again, having said so once', async () => {
    const { folder, chats, chat } = await stored('one');
    const errors = [];
    chats.on('storageFailed', (error) => errors.push(error));
    fs.renameSync(folder, `${folder}-away`);
    fs.writeFileSync(folder, '');
    for (const message of ['two', 'three']) {
      say(chat, message);
      await chats.flush();
    }
    fs.rmSync(folder);
    fs.renameSync(`${folder}-away`, folder);
    await chats.flush();
    assert.equal(errors.length, 1);
    assert.deepEqual(texts((await chats.store.read(chat.id)).thread), ['one', 'two', 'three']);
  });

  it('are listed even without their index', async () => {
    const { folder, chats, chat } = await stored('one');
    fs.rmSync(path.join(folder, 'index-1'));
    assert.deepEqual(
      (await chats.store.list()).map((summary) => summary.id),
      [chat.id],
    );
  });

  it('of a newer version are refused by name', async () => {
    const { chats, chat, file } = await stored('one');
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('"version":1', '"version":2'));
    await assert.rejects(chats.store.read(chat.id), /newer Parley/);
  });
});
