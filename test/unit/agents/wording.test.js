import assert from 'node:assert/strict';
import fc from 'fast-check';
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
    ['claude', 'crash', 'Internal error: The Claude Agent process exited unexpectedly. Please start a new session.'],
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

  it('knows a used-up quota by its code, and says when it resets', async () => {
    const data = { poolId: 'main', resetsAt: '2030-06-15T12:00:00Z' };
    const { cause, advice, detail } = (await launchOf('codex')).explain({ code: -32003, message: 'Spent.', data });
    assert.deepEqual([cause, detail], ['rate-limit', 'Spent.']);
    assert.match(advice, /resets at .*2030/);
  });

  it('offers a new session, and no retry, when the context is full', async () => {
    const { remedies } = (await launchOf('claude')).explain({ code: -32603, message: 'Prompt is too long' });
    assert.deepEqual(remedies, ['newSession', 'selectModel']);
  });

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
