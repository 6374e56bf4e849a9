import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readAnswer, readChecks } from '../../../src/model/review/answer.ts';
import { place, spellingsOf } from '../../../src/model/review/placing.ts';
import { block, claim, reply } from './samples.js';

const one = { verdict: 'needs-attention', summary: 'S', findings: [claim()] };
const json = JSON.stringify(one);

describe('reading a review answer', () => {
  const untidy = {
    'no fence': `Here it is: ${json} Thanks!`,
    'a fence with no language': `\`\`\`\n${json}\n\`\`\``,
    'CRLF and an indented fence': `Done.\r\n\r\n  \`\`\`JSON\r\n${JSON.stringify(one, null, 2).replaceAll('\n', '\r\n')}\r\n  \`\`\``,
    'a fence on the line of the prose': `Result:\`\`\`json${json}\`\`\``,
    'trailing commas and comments': block(one).replace('}\n  ]', '}, // the only one\n  ],'),
    'single quotes and bare keys': `{ verdict: 'needs-attention', findings: [{ title: '${claim().title}' }] }`,
    'a raw line break in a string': block(one).replace('With one item,', 'With one item,\n'),
    'an unescaped quote': block(one).replace('With one item', 'With a 5" item'),
    'another key first': block({ reasoning: 'because', ...one }),
    'a draft before it': `${reply()}\n\nOn second thought:\n\n${block(one)}`,
    'quoted code that never closes before it': `\`\`\`js\n{ "open\n\`\`\`\n\n${block(one)}`,
    'other JSON after it': `${block(one)}\n\nTry:\n\n${block({ port: 80 })}`,
  };
  for (const [name, text] of Object.entries(untidy)) {
    it(`reads ${name}`, () => {
      const answer = readAnswer(text);
      assert.deepEqual([answer.approved, answer.claims.map(({ title }) => title)], [false, [claim().title]]);
    });
  }

  const unanswered = {
    prose: 'Looks good to me. Approve.',
    "the format's own example": block({ ...one, verdict: 'approve | needs-attention' }),
    'a verdict with no list': block({ verdict: 'approve' }),
    'a list that is no list': block({ verdict: 'approve', findings: 'several' }),
    'an approval followed by a cut-off block': `${reply()}\n\n${block(one).slice(0, -30)}`,
    'an approval inside a cut-off block': `\`\`\`json\n{"verdict":"needs-attention","findings":[{"body":"{ verdict: 'approve', findings: [] }`,
    'a megabyte of objects that never close': '```json\n{"findings": '.repeat(50_000),
  };
  for (const [name, text] of Object.entries(unanswered)) {
    it(`finds no answer in ${name}`, () => assert.equal(readAnswer(text), undefined));
  }

  it('keeps a finding of any shape', () => {
    const findings = [
      'Just a sentence',
      { path: 'a.js', line: 'L3-5', severity: 'Blocker', description: 'D' },
      { what: 1 },
    ];
    const { claims } = readAnswer(reply(findings));
    assert.deepEqual(
      claims.map(({ title, severity, file, line, endLine }) => [title, severity, file, line, endLine]),
      [
        ['Just a sentence', 'medium', undefined, undefined, undefined],
        ['D', 'critical', 'a.js', 3, 5],
        ['{"what":1}', 'medium', undefined, undefined, undefined],
      ],
    );
  });

  const nasty = fc
    .array(fc.constantFrom('```', '```json\n', '{', '}', '"', '\\', '\n', 'a', "{ verdict: 'approve', findings: [] }"))
    .map((parts) => parts.join(''));

  it('gives back any suggestion exactly, and nothing from a reply that is cut short', () => {
    const property = fc.property(nasty, fc.nat(), (suggestion, cut) => {
      const text = reply([claim({ suggestion })]);
      assert.equal(readAnswer(text).claims[0].suggestion, suggestion);
      assert.equal(readAnswer(text.slice(0, cut % text.lastIndexOf('}'))), undefined);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  it('takes an unknown word in a cross-check for unsure', () => {
    const checks = [
      { id: 1, verdict: 'Confirmed' },
      { id: '2', verdict: 'not confirmed', reason: 'R' },
    ];
    assert.deepEqual(readChecks(block({ checks })), [
      { id: '1', stance: 'confirmed', reason: '' },
      { id: '2', stance: 'unsure', reason: 'R' },
    ]);
  });
});

describe('checking a location', () => {
  const found = { file: 'cart.js', lineCount: 5 };

  for (const line of [0, -1, 2.5, 6]) {
    it(`keeps a finding at line ${line} of 5, with no location or suggestion`, () => {
      const [read] = readAnswer(reply([claim({ line, suggestion: 'x' })])).claims;
      const { location, suggestion, claimed } = place(read, found);
      assert.deepEqual([location, suggestion, claimed], [undefined, undefined, `cart.js:${line}`]);
    });
  }

  it('drops the suggestion when only the end is wrong', () => {
    const { location, suggestion } = place(claim({ endLine: 99, suggestion: 'x' }), found);
    assert.deepEqual([location, suggestion], [{ file: 'cart.js', line: 2, endLine: 2 }, undefined]);
  });

  it('takes an empty suggestion for none, and takes a fence off', () => {
    assert.equal(place(claim({ suggestion: '' }), found).suggestion, undefined);
    assert.equal(place(claim({ suggestion: '```js\n  x();\n```' }), found).suggestion, '  x();');
  });

  for (const file of ['./src/a.js', 'b/src/a.js', 'src\\a.js', '/copy/src/a.js', 'src/a.js:12']) {
    it(`reads ${file} as src/a.js`, () => assert.ok(spellingsOf(file, ['/copy']).includes('src/a.js')));
  }
  it('reads a drive letter in either case', () => {
    assert.ok(spellingsOf('C:\\copy\\src\\a.js', ['c:\\copy']).includes('src/a.js'));
  });
});
