// What the flood agent can say. Each takes a size and a seeded writer, and gives ACP updates.

const SYLLABLES = 'ka ri mo ten sul ba ne vor li cha pu est é an'.split(' ');

export function writer(seed) {
  let state = (seed % 2_147_483_646) + 1;
  const upTo = (most) => ((state = (state * 48_271) % 2_147_483_647) % most) + 1;
  const several = (count, make, between) => Array.from({ length: count }, (_, n) => make(n)).join(between);
  const word = () => several(upTo(3), () => SYLLABLES[upTo(SYLLABLES.length) - 1], '');
  const words = (most) => several(upTo(most), word, ' ');
  const sentence = () => `${words(12)} *${words(2)}* ${words(6)} \`${word()}\` [${word()}](src/${word()}.ts).`;
  const code = () => `${'  '.repeat(upTo(3))}if (${word()}.${word()} > ${upTo(500)}) ${word()}('${words(3)}');`;
  const table = (rows) =>
    `| Key | Count | Note |\n|---|--:|---|\n${several(rows, () => `| \`${word()}\` | ${upTo(9999)} | ${words(6)} |`, '\n')}`;
  const list = (items) => several(items, (n) => `${n + 1}. ${words(10)} \`${word()}\``, '\n');
  const fence = (lines) => `\`\`\`js\n${several(lines, code, '\n')}\n\`\`\``;
  const paragraph = () => several(upTo(4), sentence, ' ');
  const blocks = [paragraph, paragraph, () => `### ${words(5)}`, () => `> ${sentence()}`];
  blocks.push(...[table, list, fence].map((make) => () => make(upTo(12))));
  const block = () => `${blocks[upTo(blocks.length) - 1]()}\n\n`;
  return { upTo, several, word, words, code, table, list, fence, paragraph, block };
}

function filled(length, piece) {
  const pieces = [];
  for (let size = 0; size < length; size += pieces.at(-1).length) pieces.push(piece());
  return pieces.join('');
}

export const said = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

/** Cuts text as a model does, into chunks of uneven length. */
function* streamed(text, write, longest = 40) {
  for (let from = 0, to; from < text.length; from = to) yield said(text.slice(from, (to = from + write.upTo(longest))));
}

function* toolCall(fields, ...updates) {
  const toolCallId = crypto.randomUUID();
  yield { sessionUpdate: 'tool_call', toolCallId, status: 'in_progress', ...fields };
  for (const update of updates) yield { sessionUpdate: 'tool_call_update', toolCallId, ...update };
}

const prose = (kilobytes, write) => streamed(filled(kilobytes * 1000, write.block), write);

export const WORKLOADS = {
  prose,
  fence: (lines, write) => streamed(write.fence(lines), write),
  nested: (lines, write) => streamed(`1. Run this:\n\n${write.fence(lines).replace(/^/gm, '   ')}`, write),
  table: (rows, write) => streamed(write.table(rows), write),
  list: (items, write) => streamed(write.list(items), write),
  line: (megabytes, write) =>
    streamed(
      filled(megabytes * 1e6, () => `${write.words(9)} `),
      write,
      2000,
    ),
  *tools(calls, write) {
    for (let n = 0; n < calls; n++) {
      const path = `/project/${write.word()}.js`;
      const content = [{ type: 'content', content: { type: 'text', text: write.several(30, write.code, '\n') } }];
      yield said(write.paragraph());
      yield* toolCall(
        { title: `Read ${path}`, kind: 'read', rawInput: { path }, locations: [{ path }] },
        { status: 'completed', content },
      );
    }
  },
  output(megabytes, write) {
    const piece = () => ({ _meta: { terminal_output_delta: { data: filled(50_000, () => `${write.code()}\n`) } } });
    const pieces = Array.from({ length: megabytes * 20 }, piece);
    return toolCall({ title: 'make', kind: 'execute' }, ...pieces, { status: 'completed' });
  },
  diff(length, write) {
    const lines = Array.from({ length }, write.code);
    const newText = lines.map((line) => (write.upTo(10) === 1 ? write.code() : line)).join('\n');
    const diff = { type: 'diff', path: '/project/large.js', oldText: lines.join('\n'), newText };
    return toolCall({ title: 'Edit large.js', kind: 'edit' }, { status: 'completed', content: [diff] });
  },
  running: () => toolCall({ title: 'make', kind: 'execute' }),
};
