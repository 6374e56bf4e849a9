import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Parser } from 'marked';
import { Outliner } from '../../../src/webview/markdown/blocks.ts';
import { lex } from '../../../src/webview/markdown/lex.ts';
import { isFileReference, isSafeLink } from '../../../src/webview/markdown/links.ts';
import { plainText } from '../../../src/webview/markdown/plain-text.ts';
import { times } from './entries.js';
import { anyText, cutsOf, documents, fractions } from './markdown-samples.js';

const outline = (text) => new Outliner().outline(text);
const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 300 });

describe('cutting Markdown into blocks', () => {
  it('gives the same blocks however the text was chunked, at every step', () => {
    check(anyText, fractions, (text, places) => {
      const streamed = new Outliner();
      for (const cut of cutsOf(text, places)) {
        assert.deepEqual(streamed.outline(text.slice(0, cut)), outline(text.slice(0, cut)));
      }
    });
  });

  it('reads character references once, and not in code', () => {
    assert.equal(plainText('&eacute; &#65; &#38;lt; &amp;lt; &nope; &lt `&lt;`'), 'é A &lt; &lt; &nope; &lt &lt;\n');
  });

  it('gives blocks that mean, one by one, what the whole text means', () => {
    check(documents, (text) => {
      const { blocks, definitions } = outline(text);
      const tokens = blocks.flatMap(({ head, pages }) => lex(head + pages.join(''), definitions));
      assert.equal(Parser.parse(tokens), Parser.parse(lex(text)));
    });
  });

  it('loses no text, whatever it is given', () => {
    const letters = (text) => text.replace(/[\s`~]/g, '');
    check(anyText, (text) => {
      const kept = outline(text).blocks.map(({ head, pages }) => head + pages.join(''));
      assert.equal(letters(kept.join('')), letters(text));
    });
  });

  it('starts again when the text is replaced', () => {
    const outliner = new Outliner();
    outliner.outline('```\nold\n');
    assert.deepEqual(outliner.outline('New text, and longer'), outline('New text, and longer'));
  });

  it('hands back finished blocks as the same objects, so that they are not drawn again', () => {
    const outliner = new Outliner();
    const [first] = outliner.outline('One\n\nTwo\n').blocks;
    assert.equal(outliner.outline('One\n\nTwo\nmore\n\nThree').blocks[0], first);
  });

  const long = {
    table: `| n |\n|-|\n${times(1000, (n) => `| ${n} |\n`).join('')}`,
    list: times(5000, (n) => `1. item ${n}\n`).join(''),
    'nested list': `- all\n${times(5000, (n) => `  - item ${n}\n`).join('')}`,
    fence: `\`\`\`\n${'code\n'.repeat(5000)}`,
    paragraph: 'line\n'.repeat(5000),
    line: 'x'.repeat(1e6),
  };
  for (const [name, text] of Object.entries(long)) {
    it(`cuts a long ${name} into small pages`, () => {
      const pages = outline(text).blocks.flatMap((block) => block.pages);
      assert.ok(pages.length > 10 && pages.every((page) => page.length <= 12_000));
    });
  }

  it('shows tags and unknown references as written', () => {
    assert.equal(plainText('<b>**a**</b> &lt; &#65; &unknown;'), '<b>a</b> < A &unknown;\n');
  });
});

describe('links', () => {
  it('are web addresses and local files only', () => {
    const safe = [
      'https://a.test/x',
      'mailto:a@b.test',
      'src/a.ts',
      'a.ts:3',
      'a.ts#L3',
      '/x/a b.ts',
      'file:///x',
      'C:\\a.ts',
    ];
    const unsafe = [
      'javascript:x()',
      ' javascript:x()',
      'java\tscript:x()',
      'COMMAND:x',
      'command:a.b?[1]',
      'vscode://x',
      'data:,x',
      '//host/x',
      '\\\\host\\x',
      'file://host/x',
      'file:////host/x',
      '#top',
      '',
    ];
    assert.deepEqual([...safe, ...unsafe].filter(isSafeLink), safe);
  });

  it('are made of code spans that name a file', () => {
    const files = ['a.ts:3', 'src/a.ts', 'src/a.ts:3:7', 'src/a.ts:3-9', '/x/é.py#L4', 'app/[id]/page.tsx'];
    const others = ['a.length', 'a / b.c', 'example.com:8080', 'https://a.test/b.js', '1/2.5', 'and/or'];
    assert.deepEqual([...files, ...others].filter(isFileReference), files);
  });
});
