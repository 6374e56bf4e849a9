import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { deleteSession } from '../../../src/chats/agent-sessions.ts';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { ChatSearch } from '../../../src/chats/search.ts';
import { emptyThread } from '../../../src/model/thread.ts';
import { tempFolder } from '../../support/folders.js';
import { storeChat, testHistory } from '../../support/history.js';
import { testSessions } from '../../support/sessions.js';
import { isAlive, untilGone } from '../../support/until.js';
import { said, useSessions } from '../session/harness.js';

describe('searching chats', () => {
  it('puts titles before text, needs every word, and reads a chat again once it has changed', async () => {
    const store = new ChatStore(tempFolder());
    const search = new ChatSearch(store);
    await storeChat(store, 'Old parser', { updated: 1 });
    await storeChat(store, 'Crash', {
      updated: 2,
      texts: ['Why?', 'First line.\nThe PARSER (a+b) reads Größe twice.'],
    });
    await storeChat(store, 'Damaged parser', { updated: 0 });
    fs.writeFileSync(store.fileOf('Damaged parser'), 'no chat');
    const find = async (query) => {
      const all = await store.list();
      await search.update(all);
      return search.find(all, query, 10).map(({ item, snippet }) => snippet ?? item.title);
    };
    const sentence = 'The PARSER (a+b) reads Größe twice.';
    assert.deepEqual(await find('parser'), ['Old parser', 'Damaged parser', sentence]);
    assert.deepEqual(await find('crash  (a+b) GRÖßE'), [sentence]);
    assert.deepEqual(await find('old twice'), []);
    await storeChat(store, 'Old parser', { updated: 3, texts: ['Twice now'] });
    assert.deepEqual(await find('old twice'), ['Twice now']);
  });

  it('reads the cached text in a new window, unless that is torn', async () => {
    const folder = tempFolder();
    const store = new ChatStore(folder);
    const all = [await storeChat(store, 'one', { texts: ['A needle'] })];
    const find = async (from) => {
      const search = new ChatSearch(from);
      await search.update(all);
      return search.find(all, 'needle', 1)[0]?.snippet;
    };
    await find(store);
    fs.truncateSync(path.join(folder, 'one.text-1'), 20);
    assert.equal(await find(store), 'A needle');
    assert.equal(await find({ fileOf: (id) => store.fileOf(id) }), 'A needle');
  });

  it('finds a word exactly when the text holds it, whatever was typed before', async () => {
    const nowhere = path.join(tempFolder(), 'missing', 'chat');
    const letters = (maxLength) =>
      fc.string({ unit: fc.constantFrom(...'aAb[{@é É'.split('')), minLength: 1, maxLength });
    const property = fc.asyncProperty(letters(300), fc.array(letters(6)), async (text, queries) => {
      const thread = { ...emptyThread('', ''), entries: [{ kind: 'message', text }] };
      const search = new ChatSearch({ read: async () => ({ thread }), fileOf: () => nowhere });
      const all = [{ id: 'one', title: '', updated: 0 }];
      await search.update(all);
      for (const query of queries.flatMap((whole) => [1, 2, 3, 6].map((length) => whole.slice(0, length)))) {
        const holds = query.split(' ').every((word) => text.toLowerCase().includes(word.toLowerCase()));
        assert.equal(search.find(all, query, 1).length, Number(holds));
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

describe('History', () => {
  const setUp = useSessions();
  const titles = (all) => all.map(({ title }) => title);
  const listing = (result) => ({ on: { 'session/list': [{ result }] } });

  async function usedOnce(behaviour) {
    const { agent, sessions, cwd } = setUp({ behaviour });
    const made = testHistory(sessions);
    await storeChat(made.chats.store, 'Stored', { cwd, sessionId: 'stored', updated: 5 });
    return { agent, cwd, ...made };
  }

  it('starts no agent that was never used', async () => {
    const { agent, sessions, cwd } = setUp();
    assert.deepEqual(await testHistory(sessions).listed(cwd), []);
    assert.deepEqual(agent.launches(), []);
  });

  it('pages through an agent’s sessions away from the repository, past bad rows and a cursor that never ends', async () => {
    const sessions = [{ sessionId: 'stored' }, 7, { sessionId: 'cli', title: ' Two\nlines', updatedAt: '2020-01-01' }];
    const { agent, cwd, listed } = await usedOnce(listing({ sessions, nextCursor: 'next' }));
    assert.deepEqual(titles(await listed(cwd)), ['Two lines', 'Stored']);
    assert.deepEqual(agent.received('session/list'), [{ cwd }, { cwd, cursor: 'next' }]);
    const [launch] = agent.launches();
    assert.notEqual(launch.cwd, cwd);
    await untilGone(launch.pid);
  });

  it('gives up on a slow agent, says so, and leaves a chat’s process running', async () => {
    const { agent, cwd, chats, history, listed } = await usedOnce({ on: { 'session/list': [{ hang: true }] } });
    await chats.create({ agent: 'fake', cwd }).warm();
    assert.deepEqual(titles(await listed(cwd, 100)), ['Stored']);
    assert.deepEqual([...history.problems], [['fake', 'Fake did not answer.']]);
    assert.deepEqual(
      agent.launches().map(({ pid }) => isAlive(pid)),
      [true],
    );
  });

  it('does not start an agent again that lists nothing, and says when one cannot delete', async () => {
    const { agent, cwd, errand, listed } = await usedOnce({ capabilities: { sessionCapabilities: {} } });
    await listed(cwd);
    await listed(cwd);
    assert.equal(agent.launches().length, 1);
    await assert.rejects(
      deleteSession(errand, 'fake', 'stored', new AbortController().signal),
      /still has its own copy/,
    );
  });

  it('shows no session that an edit left behind, or whose chat was deleted', async () => {
    const { sessions, cwd } = setUp();
    const { chats, history, listed } = testHistory(sessions);
    const chat = chats.create({ agent: 'fake', cwd });
    await chat.send('Once');
    await chat.session.startOver(0);
    await chat.send('Again');
    const all = await listed(cwd);
    assert.deepEqual(
      all.map(({ id }) => id),
      [chat.id],
    );
    await history.readTexts();
    await chats.close(chat);
    await history.remove(all[0]);
    const left = fs.readdirSync(path.dirname(chats.store.fileOf(chat.id)));
    assert.deepEqual(left.sort(), ['index-1', 'sessions-1']);
    await chats.create({ agent: 'fake', cwd }).warm();
    assert.deepEqual(await listed(cwd), []);
  });

  it('shows no session that was never prompted, unless the agent gives no titles at all', async () => {
    const untitled = { sessionId: 'blank' };
    const titling = await usedOnce(listing({ sessions: [{ sessionId: 'stored', title: 'Stored' }, untitled] }));
    assert.deepEqual(titles(await titling.listed(titling.cwd)), ['Stored']);
    const silent = await usedOnce(listing({ sessions: [{ sessionId: 'stored' }, untitled] }));
    assert.deepEqual(titles(await silent.listed(silent.cwd)), ['Stored', '']);
  });

  it('does not show the session of a chat that started while it was open', async () => {
    const { cwd, chats, history } = await usedOnce();
    await history.load([cwd]);
    await chats.create({ agent: 'fake', cwd }).warm();
    await history.askAgents(new AbortController().signal, 100_000);
    assert.deepEqual(titles(history.all), ['Stored']);
  });

  it('deletes for good a chat that is still closing', async () => {
    const { agent, sessions, cwd } = setUp();
    const { chats, history } = testHistory(sessions);
    const chat = chats.create({ agent: 'fake', cwd });
    agent.script([{ say: 'working' }, { hang: true }]);
    void chat.send('Work');
    await said(chat.session, 'working');
    await history.load([cwd]);
    await Promise.all([chats.close(chat), history.remove(history.all[0])]);
    assert.deepEqual(await chats.store.list(), []);
  });

  it('leaves the agent’s session to the window that went on with a chat first', async () => {
    const { agent, sessions, cwd } = setUp();
    const storage = tempFolder();
    const [here, there] = [sessions, testSessions(sessions.host.launcher)].map((each) => testHistory(each, storage));
    const chat = here.chats.create({ agent: 'fake', cwd });
    await chat.send('Shared');
    await here.chats.flush();
    const twin = await there.chats.reopen(chat.id, () => ({ agent: 'fake', cwd }));
    await twin.send('There');
    await there.chats.close(twin);
    await chat.send('Here');
    const [first, second, third] = agent.received('session/prompt').map(({ sessionId }) => sessionId);
    assert.deepEqual([second === first, third === first], [true, false]);
    assert.match(agent.prompts()[2], /Here[^]*Shared/);
  });

  it('leaves a chat and its session to the window where a silent turn of it runs', async () => {
    const { agent, sessions, cwd } = setUp();
    const storage = tempFolder();
    const [here, there] = [sessions, testSessions(sessions.host.launcher)].map((each) => testHistory(each, storage));
    const reopenThere = () => there.chats.reopen(chat.id, () => ({ agent: 'fake', cwd }));
    const notices = ({ session }) => session.thread.entries.flatMap(({ title }) => title ?? []);
    const chat = here.chats.create({ agent: 'fake', cwd });
    agent.script([{ say: 'working' }, { wait: 'go' }]);
    const turn = chat.send('Here');
    await said(chat.session, 'working');
    await here.chats.flush();

    const twin = await reopenThere();
    assert.deepEqual(notices(twin), ['This chat is running in another window']);
    await twin.send('There');
    await there.chats.close(twin);
    agent.release('go');
    await turn;
    await here.chats.flush();
    const [first, second] = agent.received('session/prompt').map(({ sessionId }) => sessionId);
    assert.notEqual(second, first);
    assert.equal(here.chats.storedId(chat), chat.id);
    assert.equal((await here.chats.store.list()).length, 2);

    const later = await reopenThere();
    assert.deepEqual([notices(later), later.isOvertaken()], [[], false]);
  });

  it('renames a closed chat in its place, after those of this workspace', async () => {
    const { cwd, chats, history } = await usedOnce();
    await storeChat(chats.store, 'Elsewhere', { updated: 9 });
    await storeChat(chats.store, 'Older', { cwd, updated: 1, texts: ['Kept'] });
    await history.load([cwd]);
    await history.rename('Older', 'Renamed');
    await history.load([cwd]);
    assert.deepEqual(titles(history.all), ['Stored', 'Renamed', 'Elsewhere']);
    const { meta, entries } = (await chats.store.read('Older')).thread;
    assert.deepEqual([meta.title, meta.renamed, entries[0].text], ['Renamed', true, 'Kept']);
  });
});
