import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { OpenChats } from '../../../src/chats/open-chats.ts';
import { replaceFile } from '../../../src/disk/replace-file.ts';
import { Checkpoints } from '../../../src/jobs/checkpoints/checkpoints.ts';
import { Decisions } from '../../../src/jobs/checkpoints/decisions.ts';
import { capture } from '../../../src/snapshots/capture.ts';
import { openStore } from '../../../src/snapshots/store.ts';
import { fakeAgent } from '../../support/fake.js';
import { readText, tempFolder, writeFiles } from '../../support/folders.js';
import { agentSaying, installer } from '../../support/installing.js';
import { testLauncher } from '../../support/launcher.js';
import { agentRegistry } from '../../support/registry.js';
import { testRescues } from '../../support/rescues.js';
import { until } from '../../support/until.js';
import { fakeDesk } from '../checkpoints/desk.js';
import { entriesOf, run, useSessions } from '../session/harness.js';
import { stateOf } from '../snapshots/folder-state.js';
import { useDisks } from './disks.js';
import { turnThatWrites } from './turns.js';

const LARGE = randomBytes(100_000).toString('hex');
const FAULTS = {
  full: { begin: (disk) => disk.fill(), end: (disk) => disk.empty(), words: /The disk is full/ },
  'read-only': { begin: (disk) => disk.remount('ro'), end: (disk) => disk.remount('rw'), words: /read-only/i },
};

describe('a disk that fails', () => {
  const setUp = useSessions();
  const mount = useDisks();

  it('never gets a part of a stored file in place of the whole', async function () {
    const disk = mount(this);
    const file = path.join(disk.dir, 'record');
    await replaceFile(file, 'old');
    disk.fill(8192);
    await assert.rejects(replaceFile(file, LARGE), /The disk is full, so .*record could not be written/);
    assert.equal(readText(file), 'old');
    assert.deepEqual(fs.readdirSync(disk.dir).sort(), ['filler', 'record']);
  });

  it('gets its space back from a checkpoint that does not fit', async function () {
    const disk = mount(this);
    const files = Array.from({ length: 300 }, (_, n) => [n, randomBytes(10_000)]);
    const store = await openStore(disk.dir, tempFolder(Object.fromEntries(files)));
    await assert.rejects(capture(store), /The disk is full/);
    assert.ok(fs.statfsSync(disk.dir).bavail > 400);
  });

  it('leaves the installed version of an agent in use', async function () {
    const disk = mount(this);
    const server = await agentRegistry();
    try {
      const user = installer(server, { storage: disk.dir });
      server.listBinary('tool', '1.0.0', agentSaying('one'));
      await user.install('tool');
      server.listBinary('tool', '2.0.0', `${agentSaying('two')}// ${LARGE}`);
      disk.fill(16_384);
      await assert.rejects(user.install('tool'), /2.0.0 was not installed[^]*(space|full)[^]*1.0.0 stays in use/);
      assert.deepEqual(user.stored('tool'), ['1.0.0']);
      assert.equal(await user.ask('tool'), 'one');
    } finally {
      server.close();
    }
  });

  for (const [name, { begin, end, words }] of Object.entries(FAULTS)) {
    it(`${name} under the workspace: an undo changes nothing, says why, and works later`, async function () {
      const [disk, storage] = [mount(this), tempFolder()];
      const dir = path.join(disk.dir, 'project');
      writeFiles(dir, { a: 'old', b: LARGE });
      const before = stateOf(dir);
      const { id } = await turnThatWrites(storage, dir, { a: 'new', b: 'small', c: 'created' });
      const after = stateOf(dir);
      const decisions = new Decisions(storage);
      await begin(disk);
      await assert.rejects(decisions.undo([{ id }], fakeDesk()), new RegExp(`is ${name}, .* Nothing was changed`));
      assert.deepEqual(stateOf(dir), after);
      await end(disk);
      await decisions.undo([{ id }], fakeDesk());
      assert.deepEqual(stateOf(dir), before);
      await decisions.redo({ selections: [{ id }] }, fakeDesk());
      assert.deepEqual(stateOf(dir), after);
    });

    it(`${name} under either: a background rescue keeps its work, and is applied whole or not at all`, async function () {
      const [storage, workspace, agent] = [mount(this), mount(this), fakeAgent()];
      const cwd = path.join(workspace.dir, 'project');
      writeFiles(cwd, { a: 'old', b: 'old' });
      const rescues = testRescues(testLauncher({ agents: { fake: agent.profile } }), { storage: storage.dir });
      try {
        agent.script([
          { write: 'a', content: 'new' },
          { write: 'b', content: LARGE },
          { say: 'Written' },
          { wait: 'fault' },
        ]);
        const { id, ended } = await rescues.start({ cwd, problem: 'It is broken', background: true });
        await until('the work', async () => JSON.stringify(await rescues.jobs.threadOf(id)).includes('Written'));
        await begin(storage);
        agent.release('fault');
        assert.match((await ended).summary, words);
        await assert.rejects(rescues.start({ cwd, problem: 'Another' }), words);
        await end(storage);

        await begin(workspace);
        await assert.rejects(rescues.apply(id), /Nothing was changed/);
        assert.deepEqual([readText(cwd, 'a'), readText(cwd, 'b')], ['old', 'old']);
        await end(workspace);
        await rescues.apply(id);
        assert.deepEqual([readText(cwd, 'a'), readText(cwd, 'b')], ['new', LARGE]);
      } finally {
        await rescues.dispose();
      }
    });

    it(`${name} under storage: a turn is stored and can be undone once that is over`, async function () {
      const disk = mount(this);
      const { agent, sessions, cwd } = setUp({ files: { a: 'mine' } });
      const checkpoints = new Checkpoints(disk.dir, sessions);
      sessions.hooks.push(checkpoints);
      const chats = new OpenChats(sessions, new ChatStore(path.join(disk.dir, 'chats')));
      const told = [];
      chats.on('storageFailed', ({ message }) => told.push(message));
      const chat = chats.create({ agent: 'fake', cwd });
      const { session } = chat;

      const turn = run(session, [{ wait: 'fault' }, { write: 'a', content: LARGE }, { say: LARGE }]);
      await until('the prompt', () => agent.prompts().length > 0);
      await chats.flush();
      await begin(disk);
      agent.release('fault');
      assert.equal((await turn).stop, 'end_turn');
      await session.prompt('while it lasts');
      await chats.flush();
      assert.equal(told.length, 1);
      assert.match(told[0], words);
      const [unlisted] = entriesOf(session, 'notice');
      assert.match(unlisted.title, /cannot be undone yet/);
      assert.match(unlisted.text, words);
      assert.equal((await chats.store.read(chat.id)).thread.entries[0].kind, 'user');

      await end(disk);
      await session.prompt('afterwards');
      await chats.flush();
      assert.deepEqual((await chats.store.read(chat.id)).thread, JSON.parse(JSON.stringify(session.thread)));
      const selections = entriesOf(session, 'changes').map(({ changeSetId }) => ({ id: changeSetId }));
      const undo = () => checkpoints.decisions.undo(selections, fakeDesk({ answer: 'overwrite' }));
      await chats.close(chat);
      await begin(disk);
      await assert.rejects(undo(), words);
      assert.equal(readText(cwd, 'a'), LARGE, 'no file is touched before the way back is stored');
      await end(disk);
      await undo();
      assert.equal(readText(cwd, 'a'), 'mine');
    });
  }

  it('is tried again by itself, even for a chat that has been closed', async function () {
    const disk = mount(this);
    const { sessions, cwd } = setUp();
    const chats = new OpenChats(sessions, new ChatStore(disk.dir));
    const chat = chats.create({ agent: 'fake', cwd });
    disk.fill(8192);
    chat.session.reducer.add({ kind: 'user', text: LARGE, attachments: [], time: 0 });
    await chats.close(chat);
    assert.deepEqual(await chats.store.list(), []);
    disk.empty();
    assert.equal((await until('the chat', () => chats.store.read(chat.id))).thread.entries[0].text, LARGE);
  });
});
