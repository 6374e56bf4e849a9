import assert from 'node:assert/strict';
import fs from 'node:fs';
import { AGENT_METHODS, CLIENT_METHODS, PROTOCOL_METHODS } from '@agentclientprotocol/sdk';
import schema from '@agentclientprotocol/sdk/schema/v1/schema.json' with { type: 'json' };

const read = (file) => fs.readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');
const firstColumn = (text) => [...text.matchAll(/^\| `([^`]+)` \|/gm)].map(([, name]) => name);

describe('the docs', () => {
  it('cover every method and update of stable ACP v1', () => {
    const updates = schema.$defs.SessionUpdate.oneOf.map(({ properties }) => properties.sessionUpdate.const);
    const methods = [AGENT_METHODS, CLIENT_METHODS, PROTOCOL_METHODS].flatMap((table) => Object.values(table));
    const [stable] = read('docs/protocol.md').split('## Beyond');
    assert.deepEqual(new Set(firstColumn(stable)), new Set([...methods, ...updates]));
  });
});
