import assert from 'node:assert/strict';
import fc from 'fast-check';
import { numberedDiff } from '../../../src/model/review/file-diff.ts';
import { commonRuns, linesAt } from '../../../src/model/review/lines.ts';
import { sizeOf, splitIntoPasses } from '../../../src/model/review/passes.ts';
import { tracker } from '../../../src/model/review/tracking.ts';

const text = (lines) => lines.map((line) => `${line}\n`).join('');
const someLines = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e', '}', ''), { maxLength: 40, size: 'max' });
const numbered = (length, prefix = 'line') => Array.from({ length }, (_, index) => `${prefix} ${index + 1}`);

describe('following a finding', () => {
  const cases = {
    'lines added above': ['x y a b c d', { line: 4, endLine: 5, intact: true }],
    'lines removed above': ['b c d', { line: 1, endLine: 2, intact: true }],
    'an edit in it': ['a B c d', { line: 2, endLine: 3, intact: false }],
    'a line put into it': ['a b x c d', { line: 2, endLine: 4, intact: false }],
    'its lines deleted': ['a d', { line: 2, endLine: 2, intact: false }],
    'the file emptied': ['', { line: 1, endLine: 1, intact: false }],
  };
  for (const [name, [now, expected]] of Object.entries(cases)) {
    it(name, () =>
      assert.deepEqual(tracker('a\nb\nc\nd\n', now.replaceAll(' ', '\r\n'))({ line: 2, endLine: 3 }), expected),
    );
  }

  it('follows code that was cut and pasted', () => {
    const lines = numbered(20);
    const moved = [...lines.slice(2), ...lines.slice(0, 2)];
    assert.deepEqual(tracker(text(lines), text(moved))({ line: 1, endLine: 2 }), {
      line: 19,
      endLine: 20,
      intact: true,
    });
  });

  it('does not jump to a twin of a line that was changed', () => {
    const tracked = tracker(
      'one\nreturn x\ntwo\nreturn x\n',
      'one\nreturn y\ntwo\nreturn x\n',
    )({ line: 2, endLine: 2 });
    assert.deepEqual(tracked, { line: 2, endLine: 2, intact: false });
  });

  it('finds a line in a large file that was mostly rewritten', () => {
    const now = numbered(50_000, 'new').with(30_000, 'line 7');
    assert.deepEqual(tracker(text(numbered(50_000)), text(now))({ line: 7, endLine: 7 }), {
      line: 30_001,
      endLine: 30_001,
      intact: true,
    });
  });

  it('stays in the file, and says intact only of the very same lines', () => {
    const property = fc.property(someLines, someLines, fc.nat(), fc.nat(3), (before, after, start, extra) => {
      fc.pre(before.length > 0);
      const line = (start % before.length) + 1;
      const span = { line, endLine: Math.min(before.length, line + extra) };
      const tracked = tracker(text(before), text(after))(span);
      assert.ok(tracked.line >= 1 && tracked.line <= tracked.endLine && tracked.endLine <= Math.max(1, after.length));
      if (tracked.intact) assert.deepEqual(linesAt(after, tracked), linesAt(before, span));
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });
});

describe('the numbered diff', () => {
  it('numbers lines as the new file does, and marks what it leaves out', () => {
    const before = numbered(40);
    const diff = numberedDiff(text(before), text(before.with(39, 'last').toSpliced(0, 1)));
    assert.deepEqual(diff.slice(0, 2), ['      -line 1', '    1  line 2']);
    assert.deepEqual(diff.slice(8, 11), ['    8  line 9', '    ⋮', '   31  line 32']);
    assert.deepEqual(diff.slice(-2), ['      -line 40', '   39 +last']);
  });

  it('is empty when only line ends differ', () => assert.deepEqual(numberedDiff('a\nb\n', 'a\r\nb\r\n'), []));

  it('shows every line that is not common to both texts', () => {
    const property = fc.property(someLines, someLines, (before, after) => {
      const runs = commonRuns(before, after);
      for (const run of runs) {
        assert.deepEqual(
          before.slice(run.before, run.before + run.length),
          after.slice(run.after, run.after + run.length),
        );
      }
      const common = runs.reduce((sum, { length }) => sum + length, 0);
      const diff = numberedDiff(text(before), text(after));
      const marked = (mark) => diff.filter((line) => line[6] === mark).length;
      assert.deepEqual([marked('-'), marked('+')], [before.length - common, after.length - common]);
      for (const line of diff.filter((each) => /^ *\d/.test(each.slice(0, 5))))
        assert.equal(line.slice(7), after[parseInt(line) - 1]);
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });
});

describe('splitting into passes', () => {
  const diffOf = (file, length) => ({ file, change: 'added', lines: numbered(length, file) });

  it('keeps a file with its test', () => {
    const files = ['src/cart.ts', 'src/user.ts', 'test/cart.test.js', 'test/test_user.py'];
    const passes = splitIntoPasses(
      files.map((file) => diffOf(file, 20)),
      1100,
    );
    assert.deepEqual(
      passes.map((pass) => pass.map(({ file }) => file)),
      [
        [files[0], files[2]],
        [files[1], files[3]],
      ],
    );
  });

  it('puts every line in exactly one pass, within the budget', () => {
    const property = fc.property(
      fc.array(fc.nat(120), { maxLength: 20 }),
      fc.integer({ min: 200, max: 2000 }),
      (lengths, budget) => {
        const diffs = lengths.map((length, index) => diffOf(`src/m${index % 4}.${index}.js`, length));
        const passes = splitIntoPasses(diffs, budget);
        for (const pass of passes)
          assert.ok(pass.length > 0 && pass.reduce((sum, diff) => sum + sizeOf(diff), 0) <= budget);
        const parts = Map.groupBy(passes.flat(), ({ file }) => file);
        for (const { file, lines } of diffs)
          assert.deepEqual(
            parts.get(file).flatMap((part) => part.lines),
            lines,
          );
      },
    );
    fc.assert(property, { seed: 9 });
  });
});
