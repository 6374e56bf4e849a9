import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { openSession, rescue, run } from '../../../src/jobs/automation/calls.ts';
import { ANSWERS } from '../../../src/jobs/automation/options.ts';
import { policyOf } from '../../../src/jobs/automation/policy.ts';
import { risksOf } from '../../../src/jobs/automation/risks.ts';
import { runTask } from '../../../src/jobs/automation/task.ts';
import { TOOL_KINDS } from '../../../src/model/thread.ts';
import { fakeAgent } from '../../support/fake.js';
import { gitRepository, readText, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { testTeams } from '../../support/teams.js';
import { verdictOn } from '../../support/verdict.js';
import { isAlive } from '../../support/until.js';

const steps = (...list) => JSON.stringify(list);
const edit = (file, content) => ({
  permission: { title: `Edit ${path.basename(file)}`, kind: 'edit', locations: [{ path: file }] },
  allowed: [{ write: file, content }],
});
const USAGE = { update: { sessionUpdate: 'usage_update', used: 5, size: 9, cost: { amount: 0.5, currency: 'USD' } } };
const PLAN = { update: { sessionUpdate: 'plan', entries: [{ content: 'Edit', priority: 'high', status: 'pending' }] } };

describe('automation', () => {
  let host, agent, folder;
  beforeEach(() => {
    agent = fakeAgent();
    folder = gitRepository({ 'a.txt': 'one\n' });
    host = testTeams(testLauncher({ agents: { fake: agent.profile }, secrets: { KEY: 'hidden' } }), { folder });
  });
  afterEach(() => host.dispose());

  describe('run', () => {
    it('goes from start to close, tells of all on the way, and resumes', async () => {
      const [updates, events, traffic] = [[], [], []];
      const result = await run(host, {
        prompt: steps({ think: 'Hm' }, { say: ['O', 'n it.'] }, PLAN, edit('a.txt', 'two\n'), USAGE, { say: 'Done.' }),
        permissions: 'allow_once',
        mcpServers: { own: { command: process.execPath, env: { TOKEN: 'made-up-token' } } },
        onUpdate: (update) => updates.push(update),
        onLifecycle: ({ type }) => events.push(type),
        onTraffic: (line) => traffic.push(line),
      });
      const { text, stopReason, usage, sessionId } = result;
      assert.deepEqual([text, stopReason, usage.cost.amount], ['On it.\n\nDone.', 'end_turn', 0.5]);
      assert.deepEqual([result.agent.id, readText(folder, 'a.txt')], ['fake', 'two\n']);
      assert.equal(updates.map((update) => (update.type === 'text' ? update.text : '')).join(''), text);
      assert.deepEqual(
        [...new Set(updates.map(({ type }) => type))],
        ['thought', 'text', 'plan', 'tool', 'permission', 'usage'],
      );
      assert.deepEqual(events, ['starting', 'ready', 'turnStarted', 'turnEnded', 'closed']);
      assert.deepEqual([traffic[0].direction, JSON.parse(traffic[0].line).method], ['sent', 'initialize']);
      assert.doesNotMatch(JSON.stringify(traffic), /made-up-token/);
      assert.equal(agent.received('session/new')[0].mcpServers[0].env.at(-1).value, 'made-up-token');
      assert.deepEqual([isAlive(agent.launches()[0].pid), host.sessions.all()], [false, []]);

      const said = [];
      const again = await run(host, {
        prompt: 'More',
        resume: sessionId,
        onUpdate: (update) => said.push(update.text),
      });
      assert.deepEqual([again.sessionId, again.text, said.join('')], [sessionId, 'You said: More', 'You said: More']);
    });

    it('waits for a subagent that outlives the turn', async () => {
      const subagent = (state) => ({
        update: { sessionUpdate: 'subagent_update', sessionId: 'child', state: { state } },
      });
      const later = [{ wait: 'ended' }, { write: 'a.txt', content: 'two\n' }, subagent('idle')];
      host.sessions.on('opened', (session) => session.on('turnEnded', () => agent.release('ended')));
      const { stopReason } = await run(host, { prompt: steps(subagent('running'), { after: later }) });
      assert.deepEqual([stopReason, readText(folder, 'a.txt')], ['end_turn', 'two\n']);
    });

    it('refuses wrong options by name, and starts nothing', async () => {
      const cases = [
        [{ prompt: undefined, promt: 'Hi' }, /prompt: .*"promt"/],
        [{ permissions: 'yes' }, /permissions: Expected ask, allow_once/],
        [{ timeouts: { turnMs: -1, turn: 1 } }, /timeouts\.turnMs: .*"turn"/],
        [{ agent: 'nobody' }, /agent: There is no "nobody"\. The agents are .*fake/],
        [{ cwd: 'a.txt' }, /cwd: .* is not a folder/],
        [{ skill: 'absent' }, /skill: .*absent/],
        [{ onUpdate: 'log', signal: {} }, /signal: .*onUpdate: /],
        [{ mcpServers: { x: { comand: 'y' } } }, /mcpServers\.x: /],
        [{ mcpServers: { x: { url: 'http://127.0.0.1/${secret:KEY}' } } }, /mcpServers\.x: Stored secrets/],
        [{ resume: 'id', copy: true }, /resume: /],
      ];
      for (const [options, message] of cases)
        await assert.rejects(run(host, Object.assign({ prompt: 'Hi' }, options)), { message });
      await assert.rejects(rescue(host, { problem: 'Hi', chatId: 'x' }), /"chatId"/);
      assert.equal((await run(host, { prompt: 'Hi', signal: AbortSignal.abort() })).stopReason, 'cancelled');
      assert.deepEqual([agent.launches(), host.sessions.all()], [[], []]);
    });

    it('fails with what it had when time runs out, and does not pass a new session off as the one to resume', async () => {
      const late = await run(host, { prompt: steps({ hang: true }), timeouts: { turnMs: 1 } }).catch((error) => error);
      assert.deepEqual([late.failure.cause, late.result.stopReason], ['timeout', 'failed']);
      agent.behave({ capabilities: { loadSession: false, sessionCapabilities: {} } });
      await assert.rejects(run(host, { prompt: 'Hi', resume: 'earlier' }), /cannot resume sessions/);
      assert.ok(!agent.prompts().includes('Hi'));
    });
  });

  it('a session takes several prompts, a cancel and a failure, asks by default, and closes with its signal', async () => {
    const abort = new AbortController();
    const onUpdate = ({ text }) => {
      if (text === 'Cancel me') void session.cancel();
      if (text === 'Abort me') abort.abort();
      throw new Error("The caller's own fault");
    };
    const session = await openSession(host, { onUpdate, signal: abort.signal });
    const hanging = session.prompt(steps({ say: 'Cancel me' }, { hang: true }));
    await assert.rejects(session.prompt('Too soon'), /still answering/);
    assert.equal((await hanging).stopReason, 'cancelled');
    const [early] = await Promise.all([session.prompt(steps({ hang: true })), session.cancel()]);
    assert.equal(early.stopReason, 'cancelled');
    const failing = steps({ say: 'Half' }, { error: { code: -32603, message: 'Broke' } });
    await assert.rejects(session.prompt(failing), ({ code, result }) => code === 'other' && result.text === 'Half');

    const asking = session.prompt(steps(edit('a.txt', 'two\n')));
    (await host.pending()).reply({ optionId: 'reject' });
    assert.deepEqual([(await asking).stopReason, readText(folder, 'a.txt')], ['end_turn', 'one\n']);
    const aborted = await session.prompt(steps({ say: 'Abort me' }, { hang: true }));
    assert.deepEqual([aborted.stopReason, aborted.text], ['cancelled', 'Abort me']);
    await assert.rejects(session.prompt('Late'), { code: 'refused' });
    assert.equal(agent.launches().length, 1);
  });

  it('a rescue answers with a callback, and a callback that fails rejects', async () => {
    agent.script([edit('a.txt', 'two\n'), edit('b.txt', ''), edit('c.txt', ''), { say: 'Mended.' }]);
    const permissions = ({ title }) => ({ 'Edit a.txt': () => 'allow_once', 'Edit b.txt': () => true })[title]();
    const result = await rescue(host, { problem: 'Mend it', permissions });
    assert.deepEqual(
      [result.status, result.summary, readText(folder, 'a.txt')],
      ['completed', '1 file changed.', 'two\n'],
    );
  });

  it('a background rescue that allows all still changes nothing in the original', async () => {
    agent.script([edit('b.txt', 'new\n'), edit(path.join(folder, 'a.txt'), 'two\n')]);
    const { summary } = await rescue(host, { problem: 'Mend it', background: true, permissions: 'allow_once' });
    assert.deepEqual([summary, readText(folder, 'a.txt')], ['1 file changed in its copy.', 'one\n']);
  });

  it('options need consent if they approve, run a program or leave the workspace', async () => {
    fs.symlinkSync(tempFolder(), path.join(folder, 'link'), 'junction');
    const actions = async (options) => (await risksOf(options, folder, [folder])).map(({ action }) => action).join();
    for (const options of [{}, { permissions: 'reject_once', mcpServers: {} }, { cwd: 'sub' }, { cwd: folder }])
      assert.equal(await actions(options), '');
    assert.match(await actions({ permissions: 'allow_once', mcpServers: { x: { command: 'y' } } }), /unattended,.*MCP/);
    assert.match(await actions({ check: 'npm test' }), /shell/);
    for (const cwd of ['..', 'link', path.dirname(folder)]) assert.match(await actions({ cwd }), /outside/);
  });

  it('no automatic answer can switch a mode', async () => {
    const kinds = ANSWERS.slice(1);
    const cases = [fc.constantFrom(...kinds), fc.constantFrom(...TOOL_KINDS), fc.shuffledSubarray(kinds), fc.boolean()];
    const holds = async (answer, tool, offered, modeless) => {
      const request = { title: '', tool, paths: [], diffs: [], options: offered.map((kind) => ({ id: kind, kind })) };
      for (const given of [answer, () => answer]) {
        const chosen = (await policyOf(given, { alwaysIsSafe: () => modeless })(request, assert.fail))?.optionId;
        if (tool === 'switch_mode') assert.ok([undefined, 'reject_once'].includes(chosen));
        else if (offered.includes(answer) && (modeless || answer !== 'allow_always')) assert.equal(chosen, answer);
        else assert.ok([undefined, 'reject_once', answer.replace('always', 'once')].includes(chosen));
      }
    };
    await fc.assert(fc.asyncProperty(...cases, holds), { seed: 7, numRuns: 500 });
  });

  describe('a task', () => {
    async function task(definition, more) {
      let printed = '';
      const terminal = { write: (text) => (printed += text), signal: new AbortController().signal, approve() {} };
      return { code: await runTask(host, definition, { ...terminal, ...more }), printed };
    }

    it('prints the reply as text that cannot drive the terminal, and fails on an unfinished one', async () => {
      assert.deepEqual(await task({ prompt: steps({ say: 'A\x1b]52;c;\x07\r\nB' }, { stop: 'max_tokens' }) }), {
        code: 2,
        printed: `A\\u001b]52;c;\\u0007\nB\n${agent.profile.name} did not finish: max_tokens.\n`,
      });
    });

    it('works in a copy, approves nothing in the original, and prints the diff', async () => {
      const prompt = steps(PLAN, edit('a.txt', 'two\n'), edit(path.join(folder, 'b.txt'), ''), USAGE);
      const { code, printed } = await task({ prompt, copy: true, permissions: 'allow_always', output: 'verbose' });
      const expected = [/\[ \] Edit/, /\[permission\] Edit a.txt: Allow \(script\)/, /\[edit\] Edit a.txt: completed/];
      for (const line of [...expected, /Reject \(outside the copy\)/, /-one\n\+two/, /\[usage\] \$0.50/])
        assert.match(printed, line);
      assert.deepEqual([code, readText(folder, 'a.txt'), readText(folder, 'b.txt')], [0, 'one\n', undefined]);
      assert.ok(!fs.existsSync(path.dirname(agent.launches()[0].cwd)));
    });

    it('gates on findings, and never passes a review that failed', async () => {
      assert.equal((await task({ review: true, failOn: 'low' })).code, 0);
      writeFiles(folder, { 'a.txt': 'two\n' });
      agent.behave({ reply: [{ say: verdictOn('a.txt', ['medium', 'Off by one']) }] });
      const gated = await task({ review: true, failOn: 'medium' });
      assert.equal(gated.code, 1);
      assert.match(gated.printed, /Off by one[^]*1 finding of severity medium or above/);

      const { code, printed } = await task({ review: { focus: 'sums' }, failOn: 'high', output: 'json' });
      const lines = printed
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert.deepEqual([code, lines[0].method, lines.at(-1).params.result.findings.length], [0, 'initialize', 1]);
      agent.behave({ reply: [{ crash: 3 }] });
      assert.equal((await task({ review: true })).code, 2);
    });

    it('can be cancelled', async () => {
      const cancel = new AbortController();
      const terminal = { signal: cancel.signal, write: () => cancel.abort() };
      assert.equal((await task({ prompt: steps({ say: 'Hm' }, { hang: true }) }, terminal)).code, 130);
    });

    it('starts nothing with wrong options or without consent', async () => {
      const approve = () => assert.fail('Not allowed');
      assert.deepEqual(await task({ prompt: 'Hi' }, { approve }), { code: 2, printed: 'Not allowed\n' });
      assert.match((await task({ review: true, failon: 'high', prompt: 'Hi' })).printed, /"failon", "prompt"/);
      assert.match((await task({ promt: 'Hi' })).printed, /"prompt" or "review". The task has promt/);
      assert.deepEqual(agent.launches(), []);
    });
  });
});
