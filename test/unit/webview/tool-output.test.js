import assert from 'node:assert/strict';
import fc from 'fast-check';
import { textPages } from '../../../src/webview/scroll/lines.ts';
import { plainOutput, styledOutput } from '../../../src/webview/transcript/ansi.ts';
import { compare, diffLines } from '../../../src/webview/transcript/diff-lines.ts';
import { times } from './entries.js';
import { anyText } from './markdown-samples.js';

describe('inline diffs', () => {
  it('hold both sides exactly', () => {
    const lines = fc.array(fc.nat(12).map(String), { maxLength: 40, size: 'max' });
    const property = fc.property(lines, lines, (before, after) => {
      const without = (side) => compare(before, after).flatMap(({ kind, text }) => (kind === side ? [] : text));
      assert.deepEqual([without('added'), without('removed')], [before, after]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('show just the changed lines of a 20,000-line file with changes all through it', () => {
    const after = times(20_000, (n) => (n % 10 ? `line ${n}` : `changed ${n}`));
    const lines = compare(
      times(20_000, (n) => `line ${n}`),
      after,
    );
    assert.equal(lines.filter(({ kind }) => kind !== 'same').length, 4000);
  });

  it('leave out what is far from a change, and ignore line ends', () => {
    const oldText = times(20, String).join('\r\n');
    const newText = times(20, (n) => (n === 3 || n === 15 ? 'x' : n)).join('\n');
    const shown = diffLines({ oldText, newText }).map(({ kind, text }) => (kind === 'skipped' ? '…' : text));
    assert.equal(shown.join(' '), '1 2 3 x 4 5 … 13 14 15 x 16 17');
  });
});

describe('terminal output', () => {
  const colours = (...output) => styledOutput(...output).map(({ text, style }) => [text, style?.color]);

  it("takes the theme's terminal colours, and the palette's beyond them", () => {
    assert.deepEqual(colours('\u001b[91ma\u001b[38;5;196mb\u001b[38;2;1;2;3mc\u001b[0md'), [
      ['a', 'var(--vscode-terminal-ansiBrightRed)'],
      ['b', 'rgb(255, 0, 0)'],
      ['c', 'rgb(1, 2, 3)'],
      ['d', undefined],
    ]);
  });

  it('carries a colour over from the page before', () => {
    assert.deepEqual(colours('b', '\u001b[32ma\n'), [['b', 'var(--vscode-terminal-ansiGreen)']]);
  });

  it('shows the last state of a redrawn line, and no control code', () => {
    assert.equal(plainOutput('\u001b]0;title\u000710%\r\u001b[2K\u001b[1m100%\u001b[0m\r\ndone'), '100%\ndone');
  });

  it('is cut into pages that join to the whole, never inside a character', () => {
    const property = fc.property(anyText, (text) => {
      assert.equal(textPages(text).join(''), text);
      assert.ok(textPages(text).every((page) => page.isWellFormed()));
    });
    fc.assert(property, { seed: 1 });
  });
});
