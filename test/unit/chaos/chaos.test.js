// A user who does anything, with an agent that does anything. CHAOS_SEEDS=1000 runs more; CHAOS_SEEDS=7-7 runs one.
import assert from 'node:assert/strict';
import path from 'node:path';
import { ChatStore } from '../../../src/chats/chat-store.ts';
import { Feed } from '../../../src/chats/feed.ts';
import { OpenChats } from '../../../src/chats/open-chats.ts';
import { applyPatch } from '../../../src/model/patch.ts';
import { readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until, untilGone } from '../../support/until.js';
import { dice } from './dice.js';

const [last, first = 1] = (process.env.CHAOS_SEEDS ?? '12').split('-').map(Number).reverse();
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** A view's replica, whole from the start. */
function watch({ session }) {
  const replica = asJson(session.thread);
  const feed = new Feed(session, ({ patches }) => asJson(patches).forEach((patch) => applyPatch(replica, patch)));
  feed.reading = true;
  return { replica, feed };
}

async function run(seed) {
  const { below, pick } = dice(seed);
  const [folder, cwd, storage] = [tempFolder(), tempFolder(), tempFolder()];
  const launcher = testLauncher({
    agents: {
      chaos: { command: process.execPath, args: [path.join(import.meta.dirname, 'agent.js'), folder, String(seed)] },
    },
  });
  const setup = { agent: 'chaos', cwd };
  const underWay = [];
  let sessions, chats, chat, view;

  const show = (next) => {
    view?.feed.dispose();
    chat = next;
    view = watch(chat);
  };
  const openWindow = () => {
    sessions = testSessions(launcher, { timeouts: { stopMs: 20 } });
    chats = new OpenChats(sessions, new ChatStore(storage));
  };
  const closeWindow = async () => {
    await sessions.dispose();
    await chats.flush();
  };
  /** Lets the agent act, until the chat changes or a number of turns of the event loop have passed. */
  const pause = async () => {
    const { length } = chat.session.thread.entries;
    for (let left = below(150); left > 0 && chat.session.thread.entries.length === length; left--)
      await new Promise((resolve) => setTimeout(resolve));
  };
  const answer = (pending) =>
    pending?.reply(
      pending.type === 'question' ? { action: 'decline' } : pick({ optionId: 'y' }, { optionId: 'wrong' }, null),
    );
  const actions = {
    send: () => void underWay.push(chat.send('hello', pick(true, false))),
    stop: () => void underWay.push(chat.session.stop()),
    retry: () => void underWay.push(chat.retry()),
    option: () => void underWay.push(chat.session.setOption('mode', 'a').catch(() => {})),
    answer: () => answer(pick(...sessions.requests.list(), undefined)),
    open: () => show(chats.create(setup)),
    switch: () => show(pick(...chats.all())),
    async reload() {
      const ids = chats.all().map((one) => chats.storedId(one));
      await closeWindow();
      openWindow();
      for (const id of ids) show(await chats.reopen(id, () => setup));
    },
  };

  openWindow();
  actions.open();
  try {
    for (let steps = 0; steps < 14; steps++) {
      await actions[
        pick('send', 'send', 'send', 'answer', pick(...Object.keys(actions)), pick(...Object.keys(actions)))
      ]();
      await pause();
    }

    writeFiles(folder, { calm: '' });
    for (const one of chats.all()) one.setUnsent({ queue: [] });
    sessions.requests.onChange(answer);
    await until(
      'every chat to stop',
      async () => {
        await Promise.all(chats.all().map(({ session }) => session.stop()));
        return chats.all().every(({ session }) => !session.inTurn);
      },
      15_000,
    );
    // What the agent did before it calmed down may still fail a turn or two.
    await until('a whole turn', async () => (await chat.session.prompt('calm')).stop === 'end_turn', 15_000);
  } finally {
    await closeWindow();
  }
  await Promise.all(underWay);

  view.feed.flush();
  assert.deepEqual(view.replica, asJson(chat.session.thread));
  assert.deepEqual((await chats.store.read(chats.storedId(chat))).thread, view.replica);
  assert.deepEqual(sessions.requests.list(), []);
  const log = readText(folder, 'log')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    log.filter(({ answeredTwice }) => answeredTwice),
    [],
  );
  for (const { pid } of log) await untilGone(pid);
}

describe('chaos', () => {
  // The SDK reports each malformed message on the console.
  const { error } = console;
  before(() => (console.error = () => {}));
  after(() => (console.error = error));

  // Mocha fails the running test on an unhandled rejection.
  for (let seed = first; seed <= last; seed++) it(`seed ${seed}`, () => run(seed));
});
