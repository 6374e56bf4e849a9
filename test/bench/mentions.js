// From a key in the composer to the list that `@` shows, among 100,000 files and among 20.
// A million files take too long to make, so at that size the index is timed alone.
import { PathIndex, withFolders } from '../../src/model/context/path-index.ts';
import { gitRepository, writeFiles } from '../support/folders.js';
import { median, timed } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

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
      await new Promise((next) => setTimeout(next, 30));
    }
  }
  return times;
}

function among(files) {
  const folder = gitRepository({ 'README.md': '' });
  writeFiles(folder, Object.fromEntries(Array.from({ length: files }, (_, n) => [pathOf(n), ''])));
  return inWindow({ folder }, async (editor) => {
    const { box, frame } = await editor.newChat();
    const first = await timed(() => box.evaluate(type, ['u']));
    await frame.locator('.completions [role=option]').first().waitFor();
    const rounds = [];
    for (let round = 0; round < 3; round++) rounds.push(await box.evaluate(type, QUERIES));
    return { first, ...ofKeys(rounds) };
  });
}

function ofKeys(rounds) {
  const byKey = rounds[0].map((_, key) => median(rounds.map((times) => times[key])));
  return { usual: median(byKey), slowest: Math.max(...byKey) };
}

async function indexAlone(count) {
  // Cut from one string, as git’s answer is.
  const files = Array.from({ length: count }, (_, n) => pathOf(n))
    .join('\0')
    .split('\0');
  let index;
  const built = await timed(() => (index = new PathIndex(withFolders(files))));
  const keys = QUERIES.flatMap((query) => Array.from(query, (_, at) => query.slice(0, at + 1)));
  const rounds = [[], [], []];
  for (const times of rounds) for (const key of keys) times.push(await timed(() => index.search(key, 20)));
  return { built, ...ofKeys(rounds) };
}

export async function measure() {
  const row = await atSizes([20, 100_000], among);
  const alone = await atSizes([100_000, 1_000_000], indexAlone);
  return [
    row('A key after `@` to its list (files)', 'usual', { growth: 3 }),
    row('… the slowest key', 'slowest', { growth: 3 }),
    row('… the first, as the chat opens', 'first'),
    alone('A key in the index alone (made-up paths)', 'usual', { growth: 10 }),
    alone('… the slowest key', 'slowest', { growth: 10 }),
    alone('… building it', 'built', { growth: 10 }),
  ];
}
