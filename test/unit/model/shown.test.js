import assert from 'node:assert/strict';
import { LIMITS } from '../../../src/model/limits.ts';
import { shown } from '../../../src/model/shown.ts';

describe('what a view is sent of a diff', () => {
  const diff = (length) => ({ type: 'diff', path: '/a', oldText: 'a', newText: 'b'.repeat(length - 1) });
  const call = (...content) => ({ kind: 'tool', tool: 'edit', text: 'done', content });

  it('is all of it up to the limit', () => {
    const entry = call(diff(LIMITS.shownDiff));
    assert.equal(shown(entry), entry);
  });

  it('is only its path past the limit, with the rest of the call whole', () => {
    const cut = { type: 'diff', path: '/a', oldText: '', newText: '', cut: true };
    assert.deepEqual(shown(call(diff(LIMITS.shownDiff + 1), diff(5))), call(cut, diff(5)));
  });
});
