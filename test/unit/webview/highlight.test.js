import assert from 'node:assert/strict';
import darkPlus from '@shikijs/themes/dark-plus';
import fc from 'fast-check';
import { paletteOf } from '../../../src/editor/page/palette.ts';
import { tokenize } from '../../../src/webview/highlight/tokenize.ts';

const kinds = (language, code, context = '') =>
  Object.fromEntries(tokenize({ language, code, context }).filter(([, kind]) => kind));

describe('colouring code', () => {
  it('keeps every character, whatever comes before', () => {
    const pieces = ['/*', '*/', '"', '`', '${', '}', '"""', '\n', '<a b="c">', '&amp;', 'if', ' ', 'f(1)', '#', '😀'];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
    const language = fc.constantFrom('ts', 'tsx', 'py', 'html', 'sh', 'md', 'yaml', 'constructor', 'no-such');
    fc.assert(
      fc.property(fc.record({ language, code: text, context: text }), (job) => {
        assert.equal(
          tokenize(job).reduce((joined, [part]) => joined + part, ''),
          job.code,
        );
      }),
      { seed: 8, numRuns: 300 },
    );
  });

  it('tells apart what themes do', () => {
    const found = kinds('ts', 'class Cart { total() { const n = 1; return "x"; } }');
    assert.equal(found.Cart, 'title.class');
    assert.equal(found.total, 'title');
    assert.equal(found.const, 'keyword.declaration');
    assert.equal(found.return, 'keyword.control');
    assert.deepEqual([kinds('ts', 'f({ id: 1 })').id, kinds('html', '<a id="b">').id], ['property', 'attr']);
    assert.equal(kinds('shell', 'echo "hi"')['"hi"'], 'string');
  });

  it('goes on with a comment that began on an earlier page', () => {
    assert.deepEqual(kinds('ts', 'if */ 1', '/* not yet\n'), { 'if */': 'comment', 1: 'number' });
  });

  it('leaves a minified line plain', () => {
    assert.deepEqual(kinds('js', 'f(1);'.repeat(500)), {});
  });

  it("finds a kind's style as the editor does, and none for plain text", () => {
    const palette = paletteOf([
      { settings: { foreground: '#111111' } },
      ...darkPlus.tokenColors,
      { scope: 'comment', settings: { foreground: 'url(x)', fontStyle: 'italic' } },
    ]);
    assert.deepEqual(palette['keyword.control'], { color: '#C586C0' });
    assert.deepEqual(palette['keyword.declaration'], { color: '#569CD6' });
    assert.deepEqual(palette.comment, { color: '#6A9955', fontStyle: 'italic' });
    assert.equal(palette.quote, undefined);
  });
});
