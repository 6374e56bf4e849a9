import assert from 'node:assert/strict';
import fc from 'fast-check';
import { marked } from 'marked';
import { followUp, precedentsOf } from '../../../src/model/review/follow-up.ts';
import { inert } from '../../../src/model/review/inert.ts';
import { toMarkdown } from '../../../src/model/review/markdown.ts';
import { mergeFindings } from '../../../src/model/review/matching.ts';
import { parseReviewOptions } from '../../../src/model/review/options.ts';
import { attribution, coverage, headline, judge } from '../../../src/model/review/outcome.ts';
import { toSarif } from '../../../src/model/review/sarif.ts';
import { stateIn } from '../../../src/model/review/suggestion.ts';
import { tracker } from '../../../src/model/review/tracking.ts';
import { finding, report } from './samples.js';

const REWORDED = {
  title: 'Off-by-one: loop goes past the items array',
  body: '`items[i]` is undefined on the last turn, so it throws.',
};
const UNRELATED = { title: 'Prices are added as floats', body: 'Rounding drifts by a cent.' };

describe('merging the findings of a panel', () => {
  it('joins one defect in two wordings, at the higher severity, with the suggestion', () => {
    const second = finding({ ...REWORDED, agent: 'Bo', endLine: 3, severity: 'low', suggestion: 'x' });
    const [merged, ...rest] = mergeFindings([finding(), second]);
    assert.deepEqual(rest, []);
    assert.deepEqual([merged.severity, merged.suggestion, merged.location.endLine], ['high', 'x', 3]);
    assert.equal(attribution(merged), 'found by Bo and Ada');
  });

  it('joins every repeat among hundreds of findings in a file, on one line or with no place', () => {
    const places = [(n) => ({ line: n + 1 }), () => ({ line: 1 }), () => ({ location: undefined })];
    for (const placeOf of places) {
      const of = (agent) =>
        Array.from({ length: 300 }, (_, n) => finding({ agent, title: `Defect ${n}`, ...placeOf(n) }));
      const merged = mergeFindings([...of('Ada'), ...of('Bo').reverse()]);
      assert.equal(merged.length, 300);
      assert.ok(merged.every(({ title, opinions }) => opinions[0].text.startsWith(`${title}\n`)));
    }
  });

  it('keeps apart two defects on one line, and one wording in two places', () => {
    const others = [
      finding({ ...UNRELATED, agent: 'Bo' }),
      finding({ agent: 'Bo', line: 40 }),
      finding({ agent: 'Bo', file: 'b.js' }),
    ];
    assert.equal(mergeFindings([finding(), ...others]).length, 4);
  });

  it('loses no finding and credits no agent twice', () => {
    const some = fc.record({
      agent: fc.constantFrom('A', 'B', 'C'),
      line: fc.integer({ min: 1, max: 9 }),
      words: fc.constantFrom({}, REWORDED, UNRELATED),
      suggestion: fc.constantFrom('x', undefined),
    });
    const property = fc.property(fc.array(some), (given) => {
      const findings = given.map(({ words, ...fields }, index) => finding({ ...fields, ...words, body: `#${index}#` }));
      const merged = mergeFindings(findings);
      for (const { body } of findings) assert.equal(JSON.stringify(merged).split(body).length, 2);
      for (const { agent, opinions } of merged)
        assert.equal(new Set([agent, ...opinions.map((o) => o.agent)]).size, opinions.length + 1);
    });
    fc.assert(property, { seed: 11, numRuns: 300 });
  });
});

describe('a suggestion', () => {
  const cases = [
    ['that replaces a line', 'fix', 'a fix c', 'applied'],
    ['that adds a line before', 'guard\nbug', 'a guard bug c', 'applied'],
    ['that adds a line after', 'bug\nclose', 'a bug close c', 'applied'],
    ['that repeats a neighbour, untouched', 'c', 'a bug c', 'open'],
    ['passed over for another edit', 'fix', 'a other c', 'open'],
  ];
  const stateAfter = (now, fields) => {
    const text = now.replaceAll(' ', '\n');
    return stateIn(text.split('\n'), tracker('a\nbug\nc', text)({ line: 2, endLine: 2 }), finding(fields));
  };
  for (const [name, suggestion, now, state] of cases) {
    it(`${name} is ${state}, and open once that is undone`, () => {
      assert.equal(stateAfter(now, { suggestion }), state);
      assert.equal(stateAfter('a bug c', { suggestion, state }), 'open');
    });
  }
});

describe('reviewing again', () => {
  const again = (earlier, now, raised, { covered = true, fixed = [], series = 'working-tree' } = {}) => {
    const last = report({ findings: [earlier], sources: [['cart.js', 'a\nbug\nc\n']], series });
    const precedents = precedentsOf([last], 'working-tree', new Map(now ? [['cart.js', now]] : []));
    const result = followUp(raised, precedents, { covered: () => covered, fixed: new Set(fixed) });
    return result.map(({ id, state, earlier: history, location }) => [
      id === earlier.id,
      state,
      history,
      location?.line,
    ]);
  };
  const shifted = `${'new\n'.repeat(10)}a\nbug\nc\n`;

  it('knows a finding that is raised again, lower down and in other words', () => {
    assert.deepEqual(again(finding(), shifted, [finding({ ...REWORDED, line: 12 })]), [[true, 'open', 'raised', 12]]);
  });

  it('calls a finding fixed when its code changed or went, or the reviewer says so', () => {
    assert.deepEqual(again(finding(), 'a\nmended\nc\n', []), [[true, 'fixed', undefined, 2]]);
    assert.deepEqual(again(finding(), undefined, []), [[true, 'fixed', undefined, undefined]]);
    assert.deepEqual(again(finding({ id: 'x' }), shifted, [], { fixed: ['x'] }), [[true, 'fixed', undefined, 12]]);
  });

  it('takes neither silence nor a failed review for a fix', () => {
    assert.deepEqual(again(finding(), shifted, []), [[true, 'open', 'carried', 12]]);
    assert.deepEqual(again(finding(), 'a\nmended\nc\n', [], { covered: false }), [[true, 'open', 'carried', 2]]);
  });

  it('does not revive a dismissal, from any review, or hide another defect behind it', () => {
    const dismissed = finding({ state: 'dismissed' });
    assert.deepEqual(again(dismissed, shifted, [finding({ line: 12 })], { series: 'staged' }), [
      [false, 'dismissed', undefined, 12],
    ]);
    assert.deepEqual(again(dismissed, shifted, [finding({ ...UNRELATED, line: 12 })]), [
      [false, 'open', undefined, 12],
      [true, 'dismissed', undefined, 12],
    ]);
  });
});

describe('the outcome of a review', () => {
  const failure = { cause: 'rate-limit', title: 'Rate limited.', remedies: [] };

  it('approves only when every pass did, and nothing is open or missed', () => {
    const pass = fc.record({ approved: fc.boolean(), failure: fc.constantFrom(undefined, undefined, failure) });
    const evidence = fc.record({
      passes: fc.array(pass, { maxLength: 2 }),
      skipped: fc.subarray(
        ['too-large', 'unreadable', 'conflict'].map((reason) => ({ file: reason, reason })),
        { maxLength: 1 },
      ),
      findings: fc.subarray([finding()]),
      cancelled: fc.boolean(),
    });
    const property = fc.property(evidence, ({ passes, skipped, findings, cancelled }) => {
      const outcome = judge({ passes, skipped, findings, cancelled });
      const clean =
        passes.length > 0 &&
        passes.every((each) => each.approved && !each.failure) &&
        !cancelled &&
        skipped.length + findings.length === 0;
      assert.equal(outcome.verdict === 'approve', clean);
      assert.equal(/Approved|Nothing open/.test(headline(report({ ...outcome, findings, skipped }))), clean);
    });
    fc.assert(property, { seed: 13, numRuns: 1000 });
  });

  it('counts a split file as reviewed only if one agent read all its parts', () => {
    const passes = [
      { agent: 'A', files: ['big', 'small'] },
      { agent: 'A', files: ['big'], failure },
      { agent: 'B', files: ['big', 'small'], failure },
      { agent: 'B', files: ['big'] },
    ];
    assert.deepEqual(coverage(passes), { reviewed: ['small'], skipped: [{ file: 'big', reason: 'failed' }] });
  });

  it('exports a failed review as unsuccessful', () => {
    const failed = report({
      status: 'failed',
      verdict: 'incomplete',
      passes: [{ agent: 'Ada', files: [], summary: '', failure }],
    });
    assert.match(toMarkdown(failed), /\*\*Failed\*\*[^]*not an approval[^]*Ada did not finish:\*\* Rate limited/);
    const [{ invocations, results }] = JSON.parse(toSarif({ ...failed, reviewed: [] })).runs;
    assert.deepEqual([invocations[0].executionSuccessful, results], [false, undefined]);
  });
});

describe('exporting a review', () => {
  const full = report({
    findings: [
      finding({ file: 'süß #1.js', endLine: 3, suggestion: '```\nx' }),
      finding({ ...UNRELATED, state: 'dismissed' }),
      finding({ state: 'fixed' }),
    ],
    skipped: [{ file: '.env', reason: 'secret' }],
  });

  it('writes Markdown with findings and coverage', () => {
    const markdown = toMarkdown(full);
    assert.match(markdown, /\*\*high\*\* · `süß #1.js:2-3` · found by Ada/);
    assert.match(markdown, /````\n```\nx\n````[^]*## Fixed[^]*## Dismissed\n\n- Prices[^]*- `\.env`: secret/);
  });

  it('writes SARIF with regions, fixes and suppressions', () => {
    const [open, dismissed, ...rest] = JSON.parse(toSarif(full)).runs[0].results;
    assert.deepEqual(open.locations[0].physicalLocation, {
      artifactLocation: { uri: 's%C3%BC%C3%9F%20%231.js', uriBaseId: '%SRCROOT%' },
      region: { startLine: 2, endLine: 3 },
    });
    assert.equal(open.fixes[0].artifactChanges[0].replacements[0].insertedContent.text, '```\nx');
    assert.deepEqual([open.level, dismissed.suppressions, rest], ['error', [{ kind: 'external' }], []]);
  });

  it('writes no placeholder or link into a SARIF message', () => {
    const findings = [finding({ title: 'T', body: 'f({0}) a[i] [x](1)' })];
    const [{ results, columnKind }] = JSON.parse(toSarif(report({ findings }))).runs;
    assert.deepEqual([results[0].message.text, columnKind], ['T\n\nf({{0}}) a[i] [x]\u200b(1)', 'utf16CodeUnits']);
  });

  it("lets no part of an agent's words bring another to life, or swallow the rest of the report", () => {
    const pieces = [
      '![a](http://x/i)',
      '```\n![a](http://x/i)\n```',
      '    ![a](http://x/i)',
      '```',
      '~~~',
      '`',
      '- ',
      '\n',
      '\n\n',
    ];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(''));
    const opinions = fc.array(fc.record({ agent: fc.constant('Bo'), stance: fc.constant('refuted'), text }), {
      maxLength: 1,
    });
    const title = text.map((words) => words.replace(/\s+/g, ' '));
    const state = fc.constantFrom('open', 'dismissed');
    const fields = fc.record({ title, body: text, claimed: text, suggestion: text, opinions, state });
    const property = fc.property(fc.array(fields, { maxLength: 3 }), (all) => {
      const findings = all.map((each) => finding({ ...each, location: undefined }));
      const html = marked.parse(toMarkdown(report({ findings })));
      assert.doesNotMatch(html, /<img/);
      assert.match(html, /<h2>Coverage/);
    });
    fc.assert(property, { seed: 16, numRuns: 300 });
  });

  it("makes an agent's links, images and HTML text, and leaves its code alone", () => {
    assert.equal(inert('Call `a[i](x)` on `List<T>`.'), 'Call `a[i](x)` on `List<T>`.');
    const pieces = fc.constantFrom(
      '![a](http://x/i)',
      '[a](command:x)',
      '<img src=x>',
      '![a]',
      '\n[a]: http://x\n',
      '`',
      '```',
      '\n',
      '\\',
      '> ',
      ' ',
    );
    const property = fc.property(fc.array(pieces), (parts) => {
      assert.doesNotMatch(marked.parse(inert(parts.join(''))), /<img|href="command/);
    });
    fc.assert(property, { seed: 15, numRuns: 500 });
  });
});

describe('review options', () => {
  const wrong = [
    [{ agnet: 'codex' }, /agnet/],
    [{ target: { kind: 'branch', base: 3 } }, /target\.base/],
    [{ agents: ['codex'] }, /agents/],
    [{ agents: ['a', 'b'], model: 'm' }, /model/],
  ];
  for (const [options, name] of wrong) {
    it(`refuses ${JSON.stringify(options)} by name`, () => assert.throws(() => parseReviewOptions(options), name));
  }
});
