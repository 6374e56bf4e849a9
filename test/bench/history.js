// Opening History and searching it, over 1,000 chats and over 5.
import path from 'node:path';
import { ChatStore } from '../../src/chats/chat-store.ts';
import { ChatSearch } from '../../src/chats/search.ts';
import { storeChat } from '../support/history.js';
import { openEditor, stopEditor } from '../support/workbench.js';
import { median } from './large-repository.js';

const ROUNDS = 11;
const MESSAGES = 40;
const WORDS_IN_A_MESSAGE = 80;

function textsOf(chat) {
  let seed = chat + 1;
  const word = () => ((seed = (seed * 48_271) % 2_147_483_647) % 5000).toString(36).padEnd(3 + (seed % 4), 'e');
  const texts = Array.from({ length: MESSAGES }, () => Array.from({ length: WORDS_IN_A_MESSAGE }, word).join(' '));
  // The words that are searched for are in the oldest chat alone, so no search can stop early.
  return chat === 0 ? [...texts, ...Array.from({ length: ROUNDS + 1 }, (_, n) => `needle${n}x`)] : texts;
}

/** Runs in the workbench: the time from the next `event` to a row that holds `text`. */
function watchFor([event, text]) {
  const shown = () =>
    [...document.querySelectorAll('.quick-input-list .monaco-list-row')].some(
      (row) => row.offsetParent && row.textContent.includes(text),
    );
  window.took = new Promise((resolve) => {
    let start;
    addEventListener(event, () => (start = performance.now()), { capture: true });
    const observer = new MutationObserver(() => {
      if (!start || !shown()) return;
      resolve(performance.now() - start);
      observer.disconnect();
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  });
}

async function measure(chats) {
  const editor = await openEditor();
  try {
    const { page } = editor;
    const store = new ChatStore(path.join(editor.storage, 'chats'));
    for (let n = 0; n < chats; n++) {
      await storeChat(store, `chat-${n}`, {
        title: `Chat number ${n}`,
        cwd: editor.folder,
        updated: Date.now(),
        texts: textsOf(n),
      });
    }
    // As for someone who has opened History before: the texts are cached on disk, but this window has not read them.
    await new ChatSearch(store).update(await store.list());
    await editor.execute('parley.openChat');
    await (await editor.chat()).frame.locator('main[data-status="idle"]').waitFor();
    await editor.execute('workbench.action.focusActiveEditorGroup');
    const time = async (event, text, act) => {
      await page.waitForTimeout(300);
      await page.evaluate(watchFor, [event, text]);
      await act();
      return page.evaluate(() => window.took);
    };
    const rounds = [];
    for (let round = 0; round <= ROUNDS; round++) {
      const key = process.platform === 'darwin' ? 'Control+Meta+h' : 'Control+Alt+h';
      const open = await time('keydown', `Chat number ${chats - 1}`, () => page.keyboard.press(key));
      const search = await time('input', `needle${round}x`, () => page.keyboard.insertText(`needle${round}x`));
      await page.keyboard.press('Escape');
      rounds.push({ open, search });
    }
    const [first, ...later] = rounds;
    const [openMs, searchMs] = ['open', 'search'].map((step) => median(later.map((times) => times[step])));
    return { openMs, searchMs, firstOpenMs: first.open, firstSearchMs: first.search };
  } finally {
    await editor.close();
  }
}

export async function measureHistory() {
  const [tiny, large] = [await measure(5), await measure(1000)];
  return { tiny, large, ratio: Object.fromEntries(Object.keys(tiny).map((key) => [key, large[key] / tiny[key]])) };
}

if (process.argv[1] === import.meta.filename) console.table(await measureHistory().finally(stopEditor));
