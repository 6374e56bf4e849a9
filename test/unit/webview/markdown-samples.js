import fc from 'fast-check';

const BLOCKS = [
  'Plain words with **bold**, _slant_, `code` and a [link](https://example.com).',
  'Two lines\nof one paragraph, with 🙂 and 日本語.',
  '# Heading',
  'Heading\n---',
  '---',
  '* * *',
  '- one\n- two\n  - nested\n  - again\n- three',
  '* loose\n\n* items\n\n  with more',
  '1. first\n2. second\n\n   ```sh\n   ls\n\n   pwd\n   ```\n3. third',
  '7) seven\n8) eight\nlazy line',
  '- [x] done\n- [ ] open',
  'Intro:\n- tight after text',
  'In\n1984. a year',
  '> quote\n> - item\n>\n> more',
  '> ```\n> quoted code\n> ```',
  '```ts\nconst a = 1;\n\n# not a heading\n- not a list\n```',
  '````md\n```js\ninner\n```\n````',
  '~~~\n| a |\n|---|\n~~~',
  '  ```\n  indented\n  fence\n  ```',
  'Text\n```\nstraight after\n```',
  '| a | b |\n| --- | ---: |\n| 1 | **2** |\n| x \\| y | `z` |',
  'Lead\n| a |\n|---|\n| 1 |\n# after',
  '<div>\n**tags** stay <b>text</b>\n</div>',
  'See [the docs][docs].',
  '[docs]: https://example.com/docs',
  '```a``` is a code span',
];

/** Well-formed documents, made of the blocks that are easy to cut wrongly. */
export const documents = fc
  .array(fc.constantFrom(...BLOCKS), { minLength: 1, maxLength: 10 })
  .map((blocks) => `${blocks.join('\n\n')}\n`);

const SCRAPS = [
  '\n',
  '\n',
  '\r\n',
  '\r',
  '```',
  '~~~',
  '- ',
  '1. ',
  '> ',
  '|',
  '|-|',
  '  ',
  '\t',
  '#',
  '**',
  'a',
  '[a]',
  ': b',
];

export const anyText = fc.oneof(
  documents,
  documents.map((text) => text.replaceAll('\n', '\r\n')),
  fc.array(fc.constantFrom(...SCRAPS), { maxLength: 60, size: 'max' }).map((scraps) => scraps.join('')),
  fc
    .array(fc.tuple(fc.constantFrom('word ', '🙂', '- a\n', '| a |\n|-|\n', '```\n', 'b\n', '\r\n'), fc.nat(1500)), {
      maxLength: 4,
    })
    .map((runs) => runs.map(([scrap, count]) => scrap.repeat(count)).join('')),
);

/** The places at which a stream of `text` is cut, ending with its length. */
export function cutsOf(text, fractions) {
  return [...fractions.map((fraction) => Math.floor((fraction / 1000) * text.length)), text.length].sort(
    (a, b) => a - b,
  );
}

export const fractions = fc.array(fc.nat(1000), { maxLength: 30, size: 'max' });
