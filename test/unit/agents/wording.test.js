import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fromUpdate } from '../../../src/agents/acp/updates.ts';
import { codex } from '../../../src/agents/dialects/codex.ts';
import { gemini } from '../../../src/agents/dialects/gemini.ts';
import { describeFailure } from '../../../src/model/failure.ts';
import { tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import recorded from './fixtures/recorded-errors.json' with { type: 'json' };

const launchOf = (agent, env) => testLauncher({ env }).prepare(agent, { cwd: tempFolder() });

describe('explaining an agent’s error', () => {
  const written = [
    ['codex', 'rate-limit', 'exceeded retry limit, last status: 429 Too Many Requests\n\n'],
    ['claude-vertex', 'cloud-credentials', '{"error":"invalid_grant","error_description":"reauth related error"}'],
    ['claude-vertex', 'cloud-credentials', 'API Error: 401 Request had invalid credentials'],
    ['codex', 'outdated', "The 'next' model requires a newer version of Codex."],
    ['claude', 'other', 'Cannot parse line 429 of a.ts'],
  ].map(([agent, cause, message]) => ({ agent, cause, error: { message } }));

  for (const { agent, cause, error } of [...recorded, ...written]) {
    it(`${agent}: ${error.message.slice(0, 60).trim()} is ${cause}`, async () => {
      const failure = (await launchOf(agent)).explain(error);
      assert.equal(failure.cause, cause);
      assert.ok(failure.advice && failure.remedies.length > 0);
      assert.doesNotMatch(failure.detail ?? '', /^Internal error|^\{/);
    });
  }

  it('shows the details, with secrets masked', async () => {
    const launch = await launchOf('gemini', { GEMINI_API_KEY: 'made-up-key' });
    const { detail } = launch.explain({
      code: -32603,
      message: 'Internal error',
      data: { details: 'No disk for made-up-key' },
    });
    assert.match(detail, /^No disk for \S+$/);
    assert.doesNotMatch(detail, /made-up-key/);
  });

  it('gives words for any error at all', async () => {
    const launch = await launchOf('claude');
    const message = fc.oneof(fc.jsonValue(), fc.constant('Internal error: [object Object]'));
    const data = fc.oneof(fc.jsonValue(), fc.record({ details: fc.jsonValue() }));
    fc.assert(
      fc.property(fc.record({ code: fc.integer(), message, data }), (error) => {
        assert.doesNotMatch(describeFailure(launch.explain(error)), /\[object Object\]|undefined/);
      }),
      { seed: 3 },
    );
  });
});

describe('quirks of the wire', () => {
  const eventsOf = (dialect, update) => dialect.amend(update, fromUpdate(update, false));
  const chunk = (sessionUpdate, text) => eventsOf(gemini, { sessionUpdate, content: { type: 'text', text } });
  const shell = (status, text) => {
    const content = [{ type: 'content', content: { type: 'text', text } }];
    return eventsOf(gemini, {
      sessionUpdate: 'tool_call',
      toolCallId: 'a',
      kind: 'execute',
      title: 'make',
      status,
      content,
    })[0].fields;
  };

  it('takes Codex’s system error for a failing turn', () => {
    const status = (type) =>
      eventsOf(codex, { sessionUpdate: 'session_info_update', _meta: { codex: { threadStatus: { type } } } });
    assert.deepEqual([status('systemError'), status('active')], [[{ type: 'failing' }], []]);
  });

  it('takes Gemini’s mode message for a change of mode, but not a reply that mentions it', () => {
    assert.deepEqual(chunk('agent_message_chunk', '[MODE_UPDATE] plan'), [{ type: 'mode', value: 'plan' }]);
    assert.equal(chunk('agent_message_chunk', '[MODE_UPDATE] plan is a marker')[0].type, 'chunk');
  });

  it('drops what Gemini replays in the user’s name', () => {
    const texts = ['<session_context>\nThis is the Gemini CLI.', '[Function Response: replace]', 'Fix add'];
    assert.deepEqual(
      texts.map((text) => chunk('user_message_chunk', text).length),
      [0, 0, 1],
    );
  });

  it('shows Gemini’s commands as commands, with their output and failure', () => {
    assert.equal(shell('pending', '(Build it)').command, 'make');
    const done = shell('completed', 'one     \ntwo  ');
    assert.deepEqual([done.status, done.text, done.content], ['completed', 'one\ntwo', []]);
    const failed = shell('completed', 'Command exited with code: 2');
    assert.deepEqual([failed.status, failed.exitCode], ['failed', 2]);
  });
});
