// Opening History, searching it, and reopening a chat from it.
import fs from 'node:fs';
import path from 'node:path';
import { wholeChatFile } from '../../src/chats/chat-file.ts';
import { ChatStore } from '../../src/chats/chat-store.ts';
import { ChatSearch } from '../../src/chats/search.ts';
import { threadOf } from '../support/history.js';
import { medians, timeOf, watchFor } from './clocks.js';
import { inWindow, SEED } from './flood.js';
import { atSizes } from './table.js';
import { writer } from './workloads.js';

const ROUNDS = 5;
const MESSAGES = 40;
const ROW = '.quick-input-list .monaco-list-row';
const HISTORY_KEY = process.platform === 'darwin' ? 'Control+Meta+y' : 'Shift+Alt+y';

const write = writer(SEED);
const blocks = Array.from({ length: 5000 }, write.block);
const messages = (length) => Array.from({ length }, () => blocks[write.upTo(blocks.length) - 1]);

/** Opens a window that has `chats`, by title, and a blank chat in sight. */
const withStored = (chats, use) =>
  inWindow({}, async (editor) => {
    const { page, folder: cwd } = editor;
    const store = new ChatStore(path.join(editor.storage, 'chats'));
    fs.mkdirSync(path.dirname(store.fileOf('')), { recursive: true });
    for (const [n, [title, texts]] of Object.entries(chats).entries()) {
      const thread = threadOf({ title, cwd, agent: 'flood', texts });
      // The store itself would wait for the disk each time.
      fs.writeFileSync(store.fileOf(`chat-${n}`), wholeChatFile(thread));
      await store.summarize(`chat-${n}`, thread, Date.now() - 1e6 + n);
    }
    // As for someone who has opened History before: the texts are cached on disk, but this window has not read them.
    await new ChatSearch(store).update(await store.list());
    const { frame } = await editor.newChat();
    const [pressed, typed] = [await timeOf(page, 'keydown'), await timeOf(page, 'input')];

    async function time(act, began, ...wanted) {
      await page.waitForTimeout(200);
      const shown = await watchFor(...wanted);
      await act();
      return (await shown()) - (await began());
    }
    return use({
      ...editor,
      async open(title) {
        await editor.execute('workbench.action.focusActiveEditorGroup');
        return time(() => page.keyboard.press(HISTORY_KEY), pressed, page, ROW, title);
      },
      search: (text) => time(() => page.keyboard.insertText(text), typed, page, ROW, text),
      accept: (text) => time(() => page.keyboard.press('Enter'), pressed, frame, '.entry', text),
    });
  });

function browse(count) {
  const chats = Object.fromEntries(Array.from({ length: count }, (_, n) => [`Chat number ${n}`, messages(MESSAGES)]));
  // The words that are searched for are in the oldest chat alone, so no search can stop early.
  chats['Chat number 0'].push(...Array.from({ length: ROUNDS + 1 }, (_, n) => `needle${n}x`));
  return withStored(chats, async ({ page, open, search }) => {
    async function round(n) {
      const times = { open: await open(`Chat number ${count - 1}`), search: await search(`needle${n}x`) };
      await page.keyboard.press('Escape');
      return times;
    }
    const first = await round(ROUNDS);
    return { firstOpen: first.open, firstSearch: first.search, ...(await medians(ROUNDS, round)) };
  });
}

function reopen(sizes) {
  const chats = Object.fromEntries(sizes.map((size) => [`Of ${size} entries`, [...messages(size - 1), `last${size}`]]));
  return withStored(chats, ({ open, search, accept, execute }) =>
    atSizes(sizes, (size) =>
      medians(3, async () => {
        await open('Of');
        await search(`Of ${size} entries`);
        const ms = await accept(`last${size}`);
        await execute('parley.closeChat');
        return { ms };
      }),
    ),
  );
}

export async function measure() {
  const history = await atSizes([5, 1000, 10_000], browse);
  const reopened = await reopen([10, 5000, 50_000]);
  return [
    history('Opening History (chats)', 'open'),
    history('… first in a window', 'firstOpen'),
    history('Searching their text', 'search'),
    history('… first in a window', 'firstSearch'),
    reopened('Reopening a chat (entries)', 'ms'),
  ].flatMap((row) => [part(row, 0, 2), { ...part(row, 1, 10), name: '… at ten times that' }]);
}

/** Two neighbouring sizes of a row, with their own target. */
function part(row, from, growth) {
  return { ...row, sizes: row.sizes.slice(from, from + 2), values: row.values.slice(from, from + 2), growth };
}
