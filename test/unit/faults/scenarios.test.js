import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { fakeAgent } from '../../support/fake.js';
import { testLauncher } from '../../support/launcher.js';
import { testRescues } from '../../support/rescues.js';
import { resultOf } from '../../../src/jobs/rescue/result.ts';
import { gitRepository, readText, root } from '../../support/folders.js';
import { run, useSessions } from '../session/harness.js';
import { openPage, usePage } from '../webview/stand-in-host.js';

describe('SCENARIOS.md', () => {
  it('names only tests that exist, and some for each case', () => {
    const cases = readText(root, 'test/SCENARIOS.md').split(/^- /m).slice(1);
    assert.ok(cases.length > 30);
    for (const text of cases) {
      const tests = [...text.matchAll(/^ +- `(.+?)`: (.+)$/gm)];
      assert.ok(tests.length > 0, text);
      for (const [, file, title] of tests)
        assert.ok(readText(root, 'test', file)?.includes(title), `${file}: ${title}`);
    }
  });
});

describe('an agent', () => {
  const setUp = useSessions();

  it('that lists ways to sign in but needs none is not asked to', async () => {
    const { agent, open } = setUp({ behaviour: { authMethods: [{ id: 'browser', name: 'Browser' }] } });
    assert.equal((await open().prompt('hi')).text, 'You said: hi');
    assert.deepEqual(agent.received('authenticate'), []);
  });

  it('that dies in a background job leaves its output, and a job that can be resumed', async () => {
    const [agent, cwd] = [fakeAgent(), gitRepository({ 'a.txt': 'a' })];
    const rescues = testRescues(testLauncher({ agents: { fake: agent.profile } }));
    try {
      agent.script([{ write: 'b.txt', content: 'half' }, { say: 'So far' }, { crash: 'SIGKILL' }]);
      const { failure, result } = await rescues.run({ cwd, problem: 'It is broken', background: true });
      assert.deepEqual([failure.cause, result.includes('So far')], ['crash', true]);
      agent.script([{ write: 'c.txt', content: 'rest' }]);
      const { changes } = await resultOf(rescues, await rescues.run({ cwd, resume: true }));
      assert.deepEqual(
        changes.map(({ path }) => path),
        ['b.txt', 'c.txt'],
      );
    } finally {
      await rescues.dispose();
    }
  });

  describe('that has gone quiet', () => {
    usePage();
    afterEach(() => mock.timers.reset());

    it('is shown as quiet, and Stop ends its turn though it ignores that', async () => {
      const session = setUp({ timeouts: { stopMs: 1 } }).open();
      await session.start();
      mock.timers.enable({ apis: ['setTimeout', 'Date'], now: Date.now() - 20_000 });
      const heard = new Promise((resolve) => session.once('event', resolve));
      const turn = run(session, [{ ignoreCancel: true }, { say: 'Thinking' }, { hang: true }]);
      await heard;
      assert.equal(session.quietSince, null);
      mock.timers.tick(20_000);
      mock.timers.reset();
      const host = await openPage([], { state: { status: session.status, quietSince: session.quietSince } });
      await host.inView(/Quiet for \d+/);
      await session.stop();
      assert.equal((await turn).stop, 'cancelled');
    });
  });
});
