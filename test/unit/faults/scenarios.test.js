import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import fc from 'fast-check';
import { readText, root, tempFolder } from '../../support/folders.js';
import { run, useSessions } from '../session/harness.js';
import { stateOf } from '../snapshots/folder-state.js';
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
  afterEach(() => mock.timers.reset());

  it('that lists ways to sign in but needs none is not asked to', async () => {
    const { agent, open } = setUp({ behaviour: { authMethods: [{ id: 'browser', name: 'Browser' }] } });
    assert.equal((await open().prompt('hi')).text, 'You said: hi');
    assert.deepEqual(agent.received('authenticate'), []);
  });

  it('that ends its messages with CRLF is understood', async () => {
    const session = setUp().open();
    const { id: sessionId } = await session.start();
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'From Windows' } };
    const line = JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId, update } });
    assert.equal((await run(session, [{ stdout: `${line}\r\n` }])).text, 'From Windows');
  });

  it('that takes 46 s to answer works with the default settings', async () => {
    const { configuration } = JSON.parse(readText(root, 'package.json')).contributes;
    const [seconds] = configuration.flatMap(({ properties }) => properties['parley.timeouts.start']?.default ?? []);
    const behaviour = { on: { initialize: [{ wait: 'slow' }] } };
    const { agent, open } = setUp({ behaviour, timeouts: { startMs: seconds * 1000 } });
    mock.timers.enable({ apis: ['setTimeout'] });
    const turn = open().prompt('hi');
    while (agent.received('initialize').length === 0) await new Promise(setImmediate);
    mock.timers.tick(46_000);
    mock.timers.reset();
    agent.release('slow');
    assert.equal((await turn).text, 'You said: hi');
  });

  it('reads and writes nothing outside the workspace unasked, by any mix of "..", case and links', async function () {
    if (process.platform === 'win32') this.skip();
    const top = tempFolder({ 'a/b/c/d/w/in/f': 'inside', 'a/b/c/d/w2/f': 'secret', 'a/b/c/d/out/f': 'secret' });
    const cwd = path.join(top, 'a/b/c/d/w');
    // Where case does not count, this is the workspace itself.
    if (!fs.existsSync(`${cwd}/../W`)) fs.cpSync(`${cwd}/../w2`, `${cwd}/../W`, { recursive: true });
    const links = { up: '../out', back: 'in', dangling: '../out/new', hop: 'up/..', whole: `${cwd}2` };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(cwd, name));
    const outside = () => Object.entries(stateOf(top)).filter(([file]) => !file.startsWith('a/b/c/d/w/'));
    const before = outside();

    const part = fc.constantFrom('..', '.', 'in', 'w', 'W', 'w2', 'missing', ...Object.keys(links));
    const files = fc.tuple(fc.array(part, { maxLength: 4 }), fc.constantFrom('f', 'new', 'dangling'));
    const steps = fc.sample(files, { seed: 9, numRuns: 250 }).flatMap((parts) => {
      const params = { path: [cwd, ...parts.flat()].join('/') };
      return [
        { request: 'fs/read_text_file', params },
        { request: 'fs/write_text_file', params: { ...params, content: 'written' } },
      ];
    });
    const { agent, open } = setUp();
    await run(open({ cwd, permissions: () => ({ optionId: 'reject' }) }), steps);
    const answers = JSON.stringify(agent.answers().map(({ result, error }) => result ?? error));
    assert.deepEqual([outside(), /secret/.test(answers), agent.answers().length], [before, false, steps.length]);
    assert.match(answers, /outside the workspace/);
    assert.equal(readText(cwd, 'in/f'), 'written');
  });

  describe('that has gone quiet', () => {
    usePage();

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
