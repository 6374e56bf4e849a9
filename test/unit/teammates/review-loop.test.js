import assert from 'node:assert/strict';
import { ReviewLoop } from '../../../src/jobs/teammates/review-loop.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testTeams } from '../../support/teams.js';
import { verdictOn } from '../../support/verdict.js';
import { until } from '../../support/until.js';

describe('the review loop', () => {
  let host, writer, reviewer, chat, cwd, handled;
  const writes = (content) => writer.script([{ write: 'a.txt', content }]);
  const finds = (...findings) => reviewer.script([{ say: verdictOn('a.txt', ...findings) }]);
  const notices = () => chat.thread.entries.filter(({ kind }) => kind === 'notice').map(({ text }) => text);
  async function settled() {
    for (let seen = -1; seen !== handled.length || chat.inTurn; await until('the turn', () => !chat.inTurn)) {
      seen = handled.length;
      await Promise.all(handled);
    }
  }

  beforeEach(() => {
    [writer, reviewer, handled] = [fakeAgent(), fakeAgent(), []];
    cwd = gitRepository({ 'a.txt': 'zero\n', 'mine.txt': '' });
    host = testTeams(testLauncher({ agents: { writer: writer.profile, reviewer: reviewer.profile } }));
    chat = host.sessions.open({ purpose: 'chat', agent: 'writer', cwd });
    const loop = new ReviewLoop(host, chat, () => ({ agent: 'reviewer', rounds: 2, severity: 'medium' }));
    chat.on('turnEnded', (result) => handled.push(loop.turnEnded(result)));
  });
  afterEach(() => host.dispose());

  it("reviews the turn's changes alone, has them fixed, and stops after its rounds", async () => {
    writeFiles(cwd, { 'mine.txt': 'not by the agent\n' });
    for (const content of ['one\n', 'two\n', 'three\n']) writes(content);
    finds(['high', 'Wrong number'], ['low', 'A nit']);
    finds(['medium', 'Still wrong']);
    await chat.prompt('Count');
    await settled();
    const [, first, second, ...more] = writer.received('session/prompt').map((sent) => JSON.stringify(sent));
    assert.deepEqual(
      [/Wrong number/.test(first), /A nit/.test(first), /Still wrong/.test(second)],
      [true, false, true],
    );
    assert.deepEqual([more, reviewer.prompts().length], [[], 2]);
    assert.match(reviewer.prompts()[1], /-\s*zero[^]*\+\s*two/);
    assert.doesNotMatch(reviewer.prompts()[0], /not by the agent/);
    assert.match(notices().at(-1), /2 rounds, so the last fix is not reviewed/);
  });

  it('leaves alone a turn that changed nothing or did not finish, and ends with an approval', async () => {
    await chat.prompt('Hello');
    await chat.prompt('[{"write":"a.txt","content":"half\\n"},{"stop":"cancelled"}]');
    await settled();
    assert.deepEqual(reviewer.launches(), []);
    writes('one\n');
    finds();
    await chat.prompt('Count');
    await settled();
    assert.deepEqual([writer.prompts().length, reviewer.prompts().length, notices()], [3, 1, []]);
  });

  it('sends no findings once the user has gone on', async () => {
    writes('one\n');
    reviewer.script([{ wait: 'later' }, { say: verdictOn('a.txt', ['high', 'Wrong number']) }]);
    await chat.prompt('Count');
    await until('the review', () => reviewer.prompts().length);
    await chat.prompt('Never mind');
    reviewer.release('later');
    await settled();
    assert.deepEqual(writer.prompts(), ['Count', 'Never mind']);
    assert.match(notices().at(-1), /findings were not sent/);
  });
});
