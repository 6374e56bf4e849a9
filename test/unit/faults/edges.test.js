import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { OpenChats } from '../../../src/chats/open-chats.ts';
import { Decisions } from '../../../src/jobs/checkpoints/decisions.ts';
import { ignoresCase } from '../../../src/snapshots/disk.ts';
import { needed } from '../../../src/snapshots/files.ts';
import { tempFolder } from '../../support/folders.js';
import { fakeDesk } from '../checkpoints/desk.js';
import { run, useSessions } from '../session/harness.js';
import { turnThatWrites } from './turns.js';

describe('chats that meet', () => {
  const setUp = useSessions();

  it('each get their own replies from one session of the agent', async () => {
    const { open } = setUp();
    const first = open();
    await first.prompt('one');
    const twin = open({ thread: structuredClone(first.thread) });
    assert.equal((await twin.prompt('two')).text, 'You said: two');
    assert.equal((await first.prompt('three')).text, 'You said: three');
    await twin.close();
    assert.equal((await first.prompt('four')).text, 'You said: four');
  });

  it('leave no empty chat where another window has deleted one', async () => {
    const { sessions, cwd } = setUp();
    const chats = new OpenChats(sessions, new ChatStore(tempFolder()));
    const chat = chats.create({ agent: 'fake', cwd });
    for (const text of ['one', 'two']) {
      await chats.store.delete(chat.id).catch(() => {});
      chat.session.reducer.add({ kind: 'user', text, attachments: [], time: 0 });
      await chats.flush();
    }
    assert.deepEqual(
      (await chats.store.list()).map(({ id }) => id),
      [chats.storedId(chat)],
    );
  });
});

describe('the cost of a chat', () => {
  const setUp = useSessions();
  const cases = [
    { how: 'goes on from its total, as Claude does', processes: [[1, 3], [4], [6]], total: 6 },
    { how: 'goes on from an earlier total, as Claude does after a kill', processes: [[3], [8], [4]], total: 9 },
    { how: 'counts from zero again', processes: [[5], [2], [1, 3]], total: 10 },
    { how: 'repeats its total on resuming', processes: [[5], [5, 6]], total: 6 },
  ];
  for (const { how, processes, total } of cases) {
    it(`is right when the agent ${how}`, () => {
      const { open } = setUp();
      let thread;
      for (const amounts of processes) {
        const session = open({ thread });
        for (const amount of amounts)
          session.reducer.reduce({ type: 'usage', used: 1, size: 2, cost: { amount, currency: 'USD' } });
        thread = structuredClone(session.thread);
      }
      assert.equal(thread.meta.cost.amount, total);
    });
  }

  it('adds all of a new session’s', async () => {
    const session = setUp().open();
    const spend = (amount) =>
      run(session, [
        { update: { sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount, currency: 'USD' } } },
      ]);
    await spend(1);
    await session.startOver();
    assert.equal((await spend(2)).cost.amount, 2);
  });
});

describe('other disks and users', () => {
  it('a file is written again when its twin in another case is removed', () => {
    const state = { bytes: Buffer.from('same'), mode: 0o644, link: false };
    const kept = (file) => ({ path: file, current: state, result: state });
    const writes = [{ path: 'Src/Éa', current: state, result: null }, kept('src/e\u0301a'), kept('other')];
    assert.deepEqual(needed(writes), writes.slice(0, 2));
  });

  it('a disk is asked whether case counts', async () => {
    const dir = tempFolder({ 1: '', Name: '' });
    assert.equal(await ignoresCase(dir), fs.existsSync(path.join(dir, 'NAME')));
    assert.equal(await ignoresCase(tempFolder({ 1: '' })), undefined);
  });

  it('an undo by root leaves a file its owner’s (where the tests run as root)', async function () {
    if (process.getuid?.() !== 0) this.skip();
    const [storage, dir] = [tempFolder(), tempFolder({ a: 'old' })];
    fs.chownSync(path.join(dir, 'a'), 1234, 1234);
    const { id } = await turnThatWrites(storage, dir, { a: 'new' });
    await new Decisions(storage).undo([{ id }], fakeDesk());
    assert.equal(fs.statSync(path.join(dir, 'a')).uid, 1234);
  });
});
