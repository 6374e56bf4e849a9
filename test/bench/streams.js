// Answers that come all at once: from the agent's first byte to the paint of its last words.
import { longestStall } from './clocks.js';
import { inWindow } from './flood.js';
import { atSizes } from './table.js';

const SHAPES = [
  ['prose', 50, 'Markdown (KB)'],
  ['fence', 1000, 'One code block (lines)'],
  ['nested', 1000, 'One code block in a list item (lines)'],
  ['tools', 500, 'Tool calls with output'],
  ['table', 1000, 'One table (rows)'],
  ['list', 5000, 'One list (items)'],
  ['line', 1, 'One line (MB)'],
  ['output', 10, 'One tool’s output (MB)'],
  ['diff', 20_000, 'One diff (lines)'],
];

export const measure = () =>
  inWindow({}, async (editor) => {
    await (await editor.newChat()).run({ shape: 'prose', size: 2 });
    const rows = [];
    for (const [shape, usual, name] of SHAPES) {
      const row = await atSizes([usual, 10 * usual], async (size) => {
        const chat = await editor.newChat();
        let times;
        const stall = await longestStall(chat.frame, async () => (times = await chat.run({ shape, size })));
        await editor.execute('parley.closeChat');
        return { ms: times.shown - times.began, stall };
      });
      rows.push(row(name, 'ms', { growth: 10 }), row('… longest stall', 'stall', { most: 100 }));
    }
    return rows;
  });
