import assert from 'node:assert/strict';
import { realpathSync } from 'node:fs';
import { attribution, headline } from '../../../src/model/review/outcome.ts';
import { fakeAgent } from '../../support/fake.js';
import { git, gitRepository, readText, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';
import { until } from '../../support/until.js';
import { BUGGY_CART, CART, review } from './reviewing.js';
import { block, claim, finding, reply, report as sampleReport } from './samples.js';

describe('running a review', () => {
  let ada, bo, dir, sessions;
  const alone = (host) => review(sessions, dir, { reviewers: [{ agent: 'ada' }] }, host);
  const together = (host) => review(sessions, dir, { reviewers: [{ agent: 'ada' }, { agent: 'bo' }] }, host);

  before(() => (dir = gitRepository({ 'cart.js': CART })));
  beforeEach(() => {
    [ada, bo] = [fakeAgent(), fakeAgent()];
    const agents = { ada: { ...ada.profile, name: 'Ada' }, bo: { ...bo.profile, name: 'Bo' } };
    sessions = testSessions(testLauncher({ agents }));
    git(dir, 'clean', '-fdq');
    writeFiles(dir, { 'cart.js': BUGGY_CART });
  });
  afterEach(() => sessions.dispose());

  it('checks locations, allows only reads in the copy, and says that an unknown agent has no lock', async () => {
    writeFiles(dir, { '.env': 'A=hush\n' });
    const request = (kind, file) => ({ permission: { title: kind, kind, locations: file ? [{ path: file }] : [] } });
    ada.script([
      request('read', '$cwd/cart.js'),
      request('read', `${dir}/.env`),
      request('read'),
      request('edit', '$cwd/cart.js'),
      request('execute'),
      { write: 'cart.js', content: 'overwritten' },
      {
        say: reply([
          claim({ severity: 'low', file: './cart.js' }),
          claim({ line: 99 }),
          claim({ file: '.env', line: 1, endLine: 1 }),
        ]),
      },
    ]);
    const report = await alone();
    assert.deepEqual(
      report.findings.map(({ location, claimed }) => location ?? claimed),
      ['cart.js:99', '.env:1', { file: 'cart.js', line: 2, endLine: 2 }],
    );
    const answers = ada.answers('session/request_permission').map(({ result }) => result.outcome.optionId);
    assert.deepEqual(answers, ['allow', 'reject', 'reject', 'reject', 'reject']);
    assert.deepEqual(report.sources, [['cart.js', BUGGY_CART]]);
    assert.match(report.notes.join(), /Ada/);
    assert.equal(headline(report), '3 findings, 1 file not reviewed');
  });

  it('shows the agent the files of this review in a copy that was used before', async () => {
    for (const text of ['first\n', 'second\n']) {
      writeFiles(dir, { 'new.js': text });
      ada.script([{ say: reply() }]);
      let seen;
      const onSession = (session) =>
        session.on('state', () => {
          if (session.stage?.label === 'Opening a session') seen = readText(session.roots[0], 'new.js');
        });
      await alone({ onSession });
      assert.equal(seen, text);
    }
  });

  it('asks once more for a missing block, and goes on after a refusal that ends the turn', async () => {
    ada.script([{ permission: { title: 'rm', kind: 'execute' } }, { stop: 'cancelled' }]);
    ada.script([{ say: 'Looks fine.' }]);
    ada.script([{ say: reply() }]);
    assert.equal((await alone()).verdict, 'approve');
    assert.match(ada.prompts().slice(1).join(), /refused automatically[^]*did not end with a `json` block/);
  });

  const failures = {
    'never gives a block': [[{ say: 'Approved!' }], /no answer that could be read/],
    'is cut off': [[{ say: reply() }, { stop: 'max_tokens' }], /cut off/],
    'is rate-limited': [[{ say: reply() }, { error: { code: 429, message: 'Too many requests' } }], /limit/i],
    crashes: [[{ say: reply() }, { crash: 1 }], /Ada/],
  };
  for (const [name, [steps, message]] of Object.entries(failures)) {
    it(`does not approve when the agent ${name}`, async () => {
      ada.script(steps);
      ada.script([{ say: 'As I said.' }]);
      const { status, verdict, reviewed, skipped, passes } = await alone();
      assert.deepEqual(
        [status, verdict, reviewed, skipped],
        ['failed', 'incomplete', [], [{ file: 'cart.js', reason: 'failed' }]],
      );
      assert.match(passes[0].failure.title, message);
    });
  }

  it('does not approve when it is cancelled', async () => {
    ada.script([{ say: reply() }, { hang: true }]);
    const cancel = new AbortController();
    const running = alone({ signal: cancel.signal });
    await until('the prompt', () => ada.prompts().length > 0);
    cancel.abort();
    assert.equal(headline(await running), 'Cancelled, 1 file not reviewed');
  });

  it('asks before a costly review, and lists the files of a pass that failed', async () => {
    writeFiles(dir, { 'a.js': 'first();\n'.repeat(5000), 'b.js': 'second();\n'.repeat(5000) });
    await assert.rejects(alone({ costlyTokens: 10_000 }), /needs your consent/);
    assert.deepEqual(ada.launches(), []);

    ada.script([{ say: reply() }], { when: '+first();' });
    ada.script([{ crash: 1 }], { when: '+second();' });
    const report = await alone({ costlyTokens: 10_000, confirmCost: async ({ sessions: passes }) => passes === 2 });
    assert.deepEqual([report.verdict, report.reviewed], ['incomplete', ['a.js']]);
    assert.equal(headline(report), 'Incomplete, 2 files not reviewed');
  });

  it('tells fixed from still open, and keeps a dismissal made while it runs', async () => {
    const [lost, slow] = [
      claim({ line: 3, endLine: 3, title: 'Tax is lost', body: '' }),
      claim({ line: 1, endLine: 1, title: 'Slow', body: '' }),
    ];
    ada.script([{ say: reply([claim(), lost, slow]) }]);
    const first = await alone();
    writeFiles(dir, { 'cart.js': `// Sums.\n${CART}` });
    ada.script([
      {
        say: reply([
          { ...lost, line: 4, endLine: 4 },
          { ...slow, line: 2, endLine: 2 },
        ]),
      },
    ]);
    const dismiss = () => (first.findings.find(({ title }) => title === 'Slow').state = 'dismissed');
    const second = await alone({ earlier: () => [first], onSession: dismiss });
    assert.deepEqual(
      second.findings.map(({ state, earlier }) => [state, earlier]),
      [
        ['dismissed', undefined],
        ['fixed', undefined],
        ['open', 'raised'],
      ],
    );
    assert.match(ada.prompts()[1], /cart\.js:4: Tax is lost/);
  });

  it('takes a renamed file for neither a fix nor a reason to revive a dismissal', async () => {
    const slow = claim({ line: 1, endLine: 1, severity: 'low', title: 'Slow', body: '' });
    ada.script([{ say: reply([claim(), slow]) }]);
    const first = await alone();
    first.findings[1].state = 'dismissed';
    writeFiles(dir, { 'cart.js': null, 'basket.js': BUGGY_CART });
    ada.script([{ say: reply([{ ...slow, file: 'basket.js' }]) }]);
    const { findings } = await alone({ earlier: () => [first] });
    assert.deepEqual(findings.map(({ state, location }) => `${state} ${location?.file}`).sort(), [
      'dismissed basket.js',
      'open basket.js',
    ]);
  });

  it('merges what a panel agrees on, and has the rest confirmed or refuted', async () => {
    ada.script([{ say: reply([claim(), claim({ severity: 'critical', title: 'Tax is lost', body: '' })]) }], {
      when: 'You are reviewing',
    });
    bo.script(
      [{ say: reply([claim(), claim({ severity: 'low', line: 4, endLine: 4, title: 'No export', body: '' })]) }],
      { when: 'You are reviewing' },
    );
    bo.script([{ say: block({ checks: [{ id: '1', verdict: 'refuted', reason: 'There is no tax.' }] }) }], {
      when: 'Tax is lost',
    });
    ada.script([{ say: block({ checks: [{ id: '1', verdict: 'confirmed', reason: 'True.' }] }) }], {
      when: 'No export',
    });
    const { findings } = await together();
    assert.deepEqual(findings.map(attribution), [
      'found by Ada and Bo',
      'found by Bo, confirmed by Ada',
      'found by Ada, refuted by Bo',
    ]);
  });

  it('follows up a review that ended while a panel was cross-checking', async () => {
    ada.script([{ say: reply([claim()]) }]);
    bo.script([{ say: reply() }]);
    const earlier = [];
    const other = sampleReport({
      root: realpathSync(dir),
      findings: [finding({ title: 'Tax is lost', body: '' })],
      sources: [['cart.js', BUGGY_CART]],
    });
    const onSession = (_, label) => label.includes('cross-check') && earlier.push(other);
    const { findings } = await together({ earlier: () => earlier, onSession });
    assert.deepEqual(
      findings.map(({ title }) => title),
      [claim().title, 'Tax is lost'],
    );
  });

  it('sends no half of a character where it cuts a guideline', async () => {
    writeFiles(dir, { 'REVIEW.md': `abc${'😀\n\n'.repeat(20_000)}` });
    ada.script([{ say: reply() }]);
    assert.match((await alone()).notes.join(), /REVIEW.md was not given in full/);
    assert.ok(ada.prompts()[0].isWellFormed());
  });

  it("keeps one agent's findings when the other fails", async () => {
    ada.script([{ say: reply([claim()]) }]);
    bo.script([{ crash: 1 }]);
    const report = await together();
    assert.deepEqual([headline(report), report.reviewed], ['Incomplete, 1 finding', ['cart.js']]);
  });
});
