// From a key in the composer to the list that `@` shows, among 100,000 files and among 20.
import { gitRepository, writeFiles } from '../support/folders.js';
import { openEditor, stopEditor } from '../support/workbench.js';
import { median, timed } from './large-repository.js';

const WORDS =
  'user order cart price session token render parse store index query table editor client server event'.split(' ');
/** Each is typed a letter at a time: a name, a path, loose letters, and loose letters that match almost nothing. */
const QUERIES = ['cart-pr', 'order/ses', 'usrtok', 'tsrenorder', 'eeeeeeeeeeee'];

function pathOf(n) {
  const word = (place) => WORDS[(n >> (4 * place)) % WORDS.length];
  return `packages/${word(3)}/src/${word(2)}/${word(1)}/${word(0)}-${WORDS[n % 13]}-${n}.ts`;
}

/** Runs in the page. Each time ends when the page has drawn the host’s answer. */
async function type(box, queries) {
  const times = [];
  for (const query of queries) {
    for (let length = 1; length <= query.length; length++) {
      const typed = query.slice(0, length);
      const { promise, resolve } = Promise.withResolvers();
      const hear = ({ data }) => data.type === 'mentions' && data.query === typed && setTimeout(() => resolve());
      addEventListener('message', hear);
      const start = performance.now();
      box.value = `@${typed}`;
      box.dispatchEvent(new InputEvent('input', { bubbles: true }));
      await promise;
      times.push(performance.now() - start);
      removeEventListener('message', hear);
      await new Promise((next) => setTimeout(next, 60));
    }
  }
  return times;
}

async function measure(files) {
  const folder = gitRepository({ 'README.md': '' });
  writeFiles(folder, Object.fromEntries(Array.from({ length: files }, (_, n) => [pathOf(n), ''])));
  const editor = await openEditor({ folder, settings: { 'git.enabled': false } });
  try {
    let chat;
    const firstMs = await timed(async () => {
      await editor.execute('parley.openChat');
      chat = await editor.chat();
      await chat.box.evaluate(type, ['u']);
    });
    await chat.frame.locator('.completions [role=option]').first().waitFor();
    const rounds = [];
    for (let round = 0; round < 5; round++) rounds.push(await chat.box.evaluate(type, QUERIES));
    const byKey = rounds[0].map((_, key) => median(rounds.map((times) => times[key])));
    return { firstMs, medianMs: median(byKey), slowestMs: Math.max(...byKey) };
  } finally {
    await editor.close();
  }
}

export async function measureMentions() {
  const [tiny, large] = [await measure(20), await measure(100_000)];
  return { tiny, large, ratio: Object.fromEntries(Object.keys(tiny).map((key) => [key, large[key] / tiny[key]])) };
}

if (process.argv[1] === import.meta.filename) console.table(await measureMentions().finally(stopEditor));
