import assert from 'node:assert/strict';
import { inLabel, inNotification } from '../../../src/editor/plain-text.ts';
import { problemWithValue } from '../../../src/model/fields.ts';
import { mask } from '../../../src/model/mask.ts';
import { emptyThread } from '../../../src/model/thread.ts';
import { fenced, handover } from '../../../src/model/transcript.ts';
import { wholeDiff } from '../../../src/model/whole-diff.ts';

describe('masking', () => {
  it('hides known values, MCP variables and things shaped like keys, and leaves valid JSON', () => {
    const line = JSON.stringify({
      env: [{ name: 'ANYTHING', value: 'hunter"2' }],
      apiKey: 'abcdef',
      text: 'p"ss\\word Bearer abcdefghij sk-0123456789abcdefghij https://me:pw@example.com',
      inputTokens: 12,
    });
    assert.deepEqual(JSON.parse(mask(line, ['p"ss\\word'])), {
      env: [{ name: 'ANYTHING', value: '•••' }],
      apiKey: '•••',
      text: '••• Bearer ••• ••• https://me:•••@example.com',
      inputTokens: 12,
    });
  });

  it('copes with a very long line', () => {
    assert.equal(mask(JSON.stringify({ token: 'x\n'.repeat(4_000_000) }), []), '{"token":"•••"}');
  });
});

describe('text in the editor’s own widgets', () => {
  it('makes no link, icon or reordering', () => {
    assert.doesNotMatch(inNotification('[go](command:x)'), /\]\(/);
    assert.doesNotMatch(inLabel('echo $(trash)\nrm\u202e'), /\$\(|\n|\u202e/);
  });
});

describe('a proposed edit', () => {
  const diff = (oldText, newText) => ({ oldText, newText });

  it('puts fragments in their file', () => {
    assert.deepEqual(wholeDiff([diff('b', 'B'), diff('c\n', '$&\n')], 'a\r\nb\r\nc\r\n'), {
      before: 'a\nb\nc\n',
      after: 'a\nB\n$&\n',
    });
  });

  it('shows what a "new" file overwrites', () => {
    assert.deepEqual(wholeDiff([diff(null, 'new')], 'old'), { before: 'old', after: 'new' });
  });

  it('does not guess where an ambiguous fragment goes', () => {
    assert.deepEqual(wholeDiff([diff('a', 'b')], 'a a'), { before: 'a', after: 'b' });
  });
});

describe('a handover', () => {
  it('keeps goal, plan and changed files when the conversation is cut', () => {
    const entries = [
      { kind: 'user', text: 'Fix the cache', attachments: [] },
      { kind: 'plan', text: '', items: [{ text: 'Read it', status: 'completed' }] },
      {
        kind: 'changes',
        files: [
          { path: 'cache.ts', state: 'open' },
          { path: 'oops.ts', state: 'undone' },
        ],
      },
      { kind: 'message', text: `${'filler '.repeat(100)}I chose a lease.` },
    ];
    const { text } = handover({ ...emptyThread('a', '/w'), entries }, 'A', 200).content;
    for (const kept of ['Fix the cache', '- [x] Read it', '- cache.ts', 'I chose a lease.', 'left out'])
      assert.ok(text.includes(kept), kept);
    assert.ok(!text.includes('oops.ts'));
  });

  it('fences text that has fences', () => assert.equal(fenced('```\n'), '````\n```\n````'));
});

describe('a form’s field', () => {
  it('says what is wrong with a value', () => {
    const count = { type: 'integer', required: true, min: 1, max: 3 };
    assert.deepEqual(
      ['', 'x', '1.5', '0', '4', '2'].map((text) => problemWithValue(count, text)),
      ['This needs an answer.', 'Enter a number.', 'Enter a whole number.', 'At least 1.', 'At most 3.', undefined],
    );
  });
});
