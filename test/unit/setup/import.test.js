import assert from 'node:assert/strict';
import path from 'node:path';
import fc from 'fast-check';
import { readAssignments } from '../../../src/agents/import/assignments.ts';
import { configFiles, findImports } from '../../../src/agents/import/find.ts';
import { readText, tempFolder } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';

const [ZED, JETBRAINS, GCVX] = ['.config/zed/settings.json', '.jetbrains/acp.json', '.config/gcvx/config'];
const KEY = 'made-up-key-value';
const servers = (agents) => JSON.stringify({ agent_servers: agents });

function find(files, { acpAgents, vertex = {}, ...options } = {}) {
  return findImports(testLauncher({ home: tempFolder(files), ...options }).host, { acpAgents, vertex });
}

/** The settings and secrets of a user who accepts everything. */
function accepted({ proposals }) {
  const agents = Object.fromEntries(proposals.flatMap(({ profile }) => (profile ? [[profile.id, profile.entry]] : [])));
  return { agents, secrets: Object.assign({}, ...proposals.map(({ secrets }) => secrets)) };
}

describe('importing agents', () => {
  it('reads each client’s config as people save it', async () => {
    const zed =
      '\ufeff// Zed\r\n{ "agent_servers": { "My Agent": { "type": "custom", "command": "~/bin/a", "args": ["--acp",], /* */ }, }, }';
    const found = await find(
      { [ZED]: zed, [JETBRAINS]: servers({ Ünï: { command: 'b', env: { DEBUG: 1 } } }) },
      { acpAgents: { third: { command: 'c', args: null } } },
    );
    assert.deepEqual(found.problems, []);
    assert.deepEqual(accepted(found).agents, {
      'my-agent': { name: 'My Agent', command: '~/bin/a', args: ['--acp'] },
      ünï: { name: 'Ünï', command: 'b', args: [], env: { DEBUG: '1' } },
      third: { name: 'third', command: 'c', args: [] },
    });
  });

  it('gives an agent with a key a profile of its own, billed to that key', async () => {
    const env = { ANTHROPIC_API_KEY: KEY };
    const found = await find({
      [ZED]: servers({ 'claude-acp': { type: 'registry', env, default_model: 'opus' } }),
      [JETBRAINS]: servers({
        Work: { command: '/usr/bin/env', args: [`ANTHROPIC_API_KEY=${KEY}`, 'claude-agent-acp'] },
      }),
    });
    const launcher = testLauncher(accepted(found));
    assert.doesNotMatch(JSON.stringify(accepted(found).agents), new RegExp(KEY));
    assert.deepEqual(Object.keys(accepted(found).agents), ['claude-api-key', 'work-api-key']);
    for (const id of ['claude-api-key', 'work-api-key']) {
      const launch = await launcher.prepare(id, { cwd: tempFolder() });
      assert.deepEqual([launch.billing, launch.env.ANTHROPIC_API_KEY], [`API key (${id}.ANTHROPIC_API_KEY)`, KEY]);
    }
    assert.equal((await launcher.prepare('claude', { cwd: tempFolder() })).env.ANTHROPIC_API_KEY, undefined);
  });

  it('finds keys in arguments and under other names, and keeps references', async () => {
    const args = ['--api-key', KEY, `--token=${KEY}`, '--max-tokens', '9', '--no-token', '--acp'];
    const env = {
      ODD: `sk-${'a'.repeat(20)}`,
      DB: 'postgres://me:word@db',
      API_KEY_2: KEY,
      A_KEY: '${env:A}',
      B_KEY: '$B',
      API_KEY_FILE: '/k',
    };
    const { agents, secrets } = accepted(await find({ [ZED]: servers({ a: { command: 'a', args, env } }) }));
    const hidden = (name) => `\${secret:a-api-key.${name}}`;
    assert.deepEqual(agents['a-api-key'].args, [
      '--api-key',
      hidden('arg1'),
      `--token=${hidden('arg2')}`,
      ...args.slice(3),
    ]);
    assert.deepEqual(agents['a-api-key'].env, {
      ...env,
      ODD: hidden('ODD'),
      DB: hidden('DB'),
      API_KEY_2: hidden('API_KEY_2'),
      B_KEY: '${env:B}',
    });
    assert.deepEqual(Object.values(secrets), [env.ODD, env.DB, KEY, KEY, KEY]);
  });

  it('takes neither a sign-in token nor a mode', async () => {
    const entry = {
      command: 'claude-agent-acp',
      env: { CLAUDE_CODE_OAUTH_TOKEN: KEY },
      default_mode: 'bypassPermissions',
    };
    const found = await find({ [ZED]: servers({ Mine: entry }) });
    assert.deepEqual(accepted(found), {
      agents: { mine: { name: 'Mine', command: 'claude-agent-acp', args: [] } },
      secrets: {},
    });
    assert.equal(found.proposals[0].notes.length, 2);
  });

  it('overwrites no profile, built-in agent or secret, and adds nothing twice', async () => {
    const files = {
      [ZED]: servers({ mine: { command: 'z' }, Codex: { command: 'z' }, keyed: { command: 'z', env: { TOKEN: KEY } } }),
      [JETBRAINS]: servers({ mine: { command: 'j' }, Codex: { command: 'z' } }),
    };
    const own = { agents: { mine: { command: 'own' } }, secrets: { 'keyed.TOKEN': 'own' } };
    const added = accepted(await find(files, own));
    assert.deepEqual(Object.keys(added.agents).slice(0, 4), ['mine-zed', 'codex-zed', 'keyed-zed', 'mine-jetbrains']);
    assert.equal(added.agents['mine-zed'].name, 'mine from Zed');
    const again = await find(files, {
      agents: { ...own.agents, ...added.agents },
      secrets: { ...own.secrets, ...added.secrets },
    });
    assert.deepEqual(accepted(again), { agents: {}, secrets: {} });
  });

  it('installs a registry agent that Parley lacks', async () => {
    const entries = {
      gemini: { type: 'registry' },
      claude: {},
      goose: { type: 'registry' },
      kimi: { type: 'registry', env: { A: '1' } },
      x: { type: 'extension' },
    };
    const { proposals } = await find({ [ZED]: servers(entries) });
    assert.deepEqual(
      proposals.map(({ install, skipped, profile }) => [
        install,
        Boolean(skipped),
        profile?.id,
        profile?.entry.extends,
      ]),
      [
        [undefined, true, undefined, undefined],
        [undefined, true, undefined, undefined],
        ['goose', false, undefined, undefined],
        ['kimi', false, 'kimi-zed', 'kimi'],
        [undefined, true, undefined, undefined],
      ],
    );
  });

  it('names a broken file with its line, or a wrong entry, and reads the rest', async () => {
    const found = await find({
      [ZED]: '{\n"agent_servers": {\n"a" {}}}',
      [JETBRAINS]: servers({ bad: { command: 'b', args: 'x' }, good: { command: 'g' } }),
    });
    assert.match(found.problems[0].message, /settings\.json, line 3: colon expected/);
    assert.match(found.problems[1].message, /acp\.json: agent_servers\.bad\.args: expected array/);
    assert.deepEqual(Object.keys(accepted(found).agents), ['good']);
  });

  it('knows where Zed keeps its settings on each system', () => {
    const host = { home: '/h', env: { XDG_CONFIG_HOME: '/x', APPDATA: '/a' } };
    const folders = ['linux', 'darwin', 'win32'].map((system) => path.dirname(configFiles(host, system).zed));
    assert.deepEqual(
      folders,
      ['/x/zed', '/h/.config/zed', '/a/Zed'].map((folder) => path.normalize(folder)),
    );
  });

  describe('from gcvx', () => {
    const config = [
      '\ufeff# GCVX_GCP_PROJECT_ID="old"',
      'set -u',
      'TEAM=blue',
      'export GCVX_GCP_PROJECT_ID="${TEAM}-project"   # required',
      ': "${GCVX_GCP_REGION:=europe-west1}"',
      "GCVX_CLAUDE_MODEL='opus[1m]'",
      'GCVX_TEAMMATE_MODEL=${UNSET:-sonnet}',
      'GCVX_TEAMMATE_ALLOWED_MODELS="sonnet, haiku opus"',
    ].join('\r\n');

    it('takes the Vertex settings and the teammate policy', async () => {
      const [settings, teammate] = (await find({ [GCVX]: config })).proposals;
      assert.deepEqual(settings.vertex, { project: 'blue-project', region: 'europe-west1', model: 'opus[1m]' });
      assert.partialDeepStrictEqual(teammate.profile.entry, {
        extends: 'claude-vertex',
        model: 'sonnet',
        allowedModels: ['sonnet', 'haiku', 'opus'],
      });
    });

    it('keeps the Vertex settings that the user has', async () => {
      const first = async (vertex) => (await find({ [GCVX]: config }, { vertex })).proposals[0];
      assert.match((await first({ project: 'own' })).skipped, /already set up for own/);
      assert.deepEqual(Object.keys((await first({ region: 'us' })).vertex), ['project', 'model']);
    });

    it('runs nothing, and refuses by line what only a shell could work out', async () => {
      const marker = path.join(tempFolder(), 'ran');
      const values = [
        `$(touch ${marker})`,
        `"\`touch ${marker}\`"`,
        '"$OTHER"',
        '"open',
        '“curly”',
        'two words',
        '"$UNSET-a"',
        '${A%x}',
      ];
      const lines = [
        ...values.map((value) => `GCVX_GCP_PROJECT_ID=${value}`),
        'GCVX_GCP_PROJECT_ID = a',
        'if true; then',
        '. ./more',
      ];
      for (const line of lines) {
        const { proposals, problems } = await find({ [GCVX]: `OTHER=$(touch ${marker})\n${line}\n` });
        assert.deepEqual(proposals, [], line);
        assert.match(problems[0].message, /config, line 2: /);
      }
      assert.equal(readText(marker), undefined);
    });

    it('reads back any value, however it is quoted', () => {
      const quotings = [
        (text) => `'${text.replaceAll("'", "'\\''")}'`,
        (text) => `"${text.replace(/[$`"\\]/g, '\\$&')}"`,
      ];
      fc.assert(
        fc.property(fc.string(), fc.constantFrom(...quotings), (value, quote) => {
          assert.equal(readAssignments(`A=${quote(value)} # note`, 'config', ['A'], {}).get('A').value, value);
        }),
        { seed: 5, numRuns: 500 },
      );
    });
  });
});
