import assert from 'node:assert/strict';
import { client, methods } from '@agentclientprotocol/sdk';
import fc from 'fast-check';
import { plainUpdateIn } from '../../../src/agents/acp/plain-update.ts';
import { entriesOf, run, useSessions } from './harness.js';

const any = (...values) => fc.constantFrom(...values);
/** Objects whose fields are mostly right, and now and then missing, null, of another type or unknown. */
const roughly = (fields) =>
  fc
    .tuple(fc.record(fields), any(...Object.keys(fields), '_meta', 'extra'), fc.jsonValue({ maxDepth: 1 }), fc.nat(7))
    .map(([right, name, wrong, dice]) => (dice > 1 ? right : { ...right, [name]: dice ? wrong : undefined }));

const text = roughly({ type: any('text'), text: fc.string() });
const content = fc.oneof(
  roughly({ type: any('content'), content: text }),
  roughly({ type: any('diff'), path: any('/a'), oldText: any('a', null), newText: any('b') }),
  roughly({ type: any('terminal'), terminalId: any('t') }),
);
const update = fc.oneof(
  roughly({ sessionUpdate: any('agent_message_chunk', 'agent_thought_chunk'), content: text, messageId: any('m') }),
  roughly({
    sessionUpdate: any('tool_call', 'tool_call_update'),
    toolCallId: any('call'),
    title: fc.string(),
    kind: any('read', 'switch_mode', 'other', 'unheard_of'),
    status: any('pending', 'in_progress', 'completed', 'failed'),
    content: fc.array(content, { maxLength: 2 }),
    locations: fc.array(roughly({ path: any('/a'), line: any(0, 7, null, -1, 2 ** 32) }), { maxLength: 1 }),
    rawInput: fc.jsonValue({ maxDepth: 1 }),
  }),
);

const asJson = (value) => JSON.parse(JSON.stringify(value));

describe('updates that go past the SDK', () => {
  const setUp = useSessions();

  it('are exactly what the SDK would have made of them', async () => {
    const messages = fc
      .sample(update, { seed: 8, numRuns: 2000 })
      .map((each) => asJson({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update: each } }));
    const plain = messages.filter((message) => plainUpdateIn(message));
    assert.ok(plain.length > 500 && plain.length < 1800);

    const parsed = [];
    await client({ name: 'test' })
      .onNotification(methods.client.session.update, ({ params }) => void parsed.push(params))
      .connect({ readable: ReadableStream.from(structuredClone(plain)), writable: new WritableStream() }).closed;
    assert.deepEqual(asJson(parsed), plain.map(plainUpdateIn));
  });

  it('keep their place among those that go through it, and before the end of the turn', async () => {
    const session = setUp().open();
    const numbers = Array.from({ length: 2000 }, (_, n) => `${n} `);
    const chunk = (each, n) => ({
      update: {
        sessionUpdate: 'agent_message_chunk',
        content: { type: 'text', text: each, annotations: n % 3 ? undefined : { priority: 1 } },
      },
    });
    await run(session, numbers.map(chunk));
    assert.equal(entriesOf(session, 'message')[0].text, numbers.join(''));
  });
});
