import assert from 'node:assert/strict';
import fs from 'node:fs';
import { AGENT_METHODS, CLIENT_METHODS, PROTOCOL_METHODS } from '@agentclientprotocol/sdk';
import schema from '@agentclientprotocol/sdk/schema/v1/schema.json' with { type: 'json' };

const read = (file) => fs.readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');
const firstColumn = (text) => [...text.matchAll(/^\| `([^`]+)` \|/gm)].map(([, name]) => name);

const { contributes, icon } = JSON.parse(read('package.json'));
const settings = contributes.configuration.flatMap(({ properties }) => Object.entries(properties));

describe('the manifest', () => {
  it('has an icon that the Marketplace takes', () => {
    const png = fs.readFileSync(new URL(`../../${icon}`, import.meta.url));
    assert.equal(png.toString('latin1', 1, 4), 'PNG');
    assert.ok(png.readUInt32BE(16) >= 128);
  });

  it('lets a repository set nothing that starts, approves or bills', () => {
    const open = settings.filter(([, { scope }]) => scope !== 'machine').map(([name]) => name);
    assert.deepEqual(
      new Set(open),
      new Set(['parley.timeouts.start', 'parley.timeouts.stop', 'parley.timeouts.idle', 'parley.changes.showInEditor']),
    );
  });
});

describe('the docs', () => {
  const [commandTable, settingTable] = read('docs/settings.md').split('## Settings');

  it('list the manifest’s commands', () => {
    const listed = [...commandTable.matchAll(/^\| .* \| (.*) \|$/gm)]
      .slice(2)
      .flatMap(([, titles]) => titles.split(', '));
    assert.deepEqual(new Set(listed), new Set(contributes.commands.map(({ title }) => title)));
  });

  it('list its settings with their defaults', () => {
    const listed = [...settingTable.matchAll(/^\| `(.*?)` \| `(.*?)` \|/gm)].map(([, name, value]) => [
      name,
      JSON.parse(value),
    ]);
    assert.deepEqual(new Map(listed), new Map(settings.map(([name, setting]) => [name, setting.default])));
  });

  it('link only to files that exist', () => {
    const pages = [
      'README.md',
      ...fs
        .readdirSync(new URL('../../docs', import.meta.url))
        .filter((name) => name.endsWith('.md'))
        .map((name) => `docs/${name}`),
    ];
    for (const page of pages) {
      for (const [, target] of read(page).matchAll(/\]\((?!\w+:|#)([^)#]+)/g)) {
        assert.ok(
          fs.existsSync(new URL(target, new URL(`../../${page}`, import.meta.url))),
          `${page} links to ${target}`,
        );
      }
    }
  });

  it('cover every method and update of stable ACP v1', () => {
    const updates = schema.$defs.SessionUpdate.oneOf.map(({ properties }) => properties.sessionUpdate.const);
    const methods = [AGENT_METHODS, CLIENT_METHODS, PROTOCOL_METHODS].flatMap((table) => Object.values(table));
    const [stable] = read('docs/protocol.md').split('## Beyond');
    assert.deepEqual(new Set(firstColumn(stable)), new Set([...methods, ...updates]));
  });
});
