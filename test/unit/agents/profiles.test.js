import assert from 'node:assert/strict';
import path from 'node:path';
import fc from 'fast-check';
import { builtInPackages, dialectOf, isAgentConfig } from '../../../src/agents/dialects/index.ts';
import { profileOf } from '../../../src/agents/profiles/launcher.ts';
import { signInSecrets } from '../../../src/agents/profiles/sign-in.ts';
import { readText, root, tempFolder, writeFiles } from '../../support/folders.js';
import { testLauncher } from '../../support/launcher.js';
import { failureFrom } from './support.js';

const prepare = (options, agent, place) => testLauncher(options).prepare(agent, { cwd: tempFolder(), ...place });
const any = { command: process.execPath };

describe('profiles', () => {
  it('starts each built-in agent in the mode that asks', async () => {
    const launcher = testLauncher();
    const launches = await Promise.all(launcher.agents().map(({ id }) => launcher.prepare(id, { cwd: tempFolder() })));
    const modes = Object.fromEntries(launches.map(({ agent, mode }) => [agent, mode]));
    assert.deepEqual(modes, { claude: 'default', 'claude-vertex': 'default', codex: 'read-only', gemini: 'default' });
  });

  it('changes only the given fields of a built-in, and extends along a chain', async () => {
    const agents = {
      gemini: { model: 'flash', env: { A: 'a', B: 'b' } },
      child: { extends: 'gemini', env: { B: null, C: 3 } },
      grandchild: { name: 'Third', extends: 'child', mode: 'plan' },
    };
    const { name, model, mode, args, env } = await prepare({ agents, env: { B: 'inherited' } }, 'grandchild');
    assert.deepEqual([name, model, mode, args.at(-1)], ['Third', 'flash', 'plan', '--acp']);
    assert.deepEqual([env.A, env.B, env.C], ['a', undefined, '3']);
  });

  it('expands variables once, and lists secrets for masking', async () => {
    const env = { KEY: 'Bearer ${secret:mine}', COPY: '${env:SOURCE}', FILE: '~/a', PLAIN: 'a~b $x ${other}' };
    const agents = { a: { ...any, args: ['${workspaceFolder}'], env } };
    const home = tempFolder();
    const launch = await prepare({ agents, home, secrets: { mine: 'hush$&' }, env: { SOURCE: '${secret:mine}' } }, 'a');
    const { KEY, COPY, FILE, PLAIN } = launch.env;
    assert.deepEqual([KEY, COPY, FILE, PLAIN], ['Bearer hush$&', '${secret:mine}', `${home}/a`, env.PLAIN]);
    assert.deepEqual(launch.args, [launch.cwd]);
    assert.ok(launch.secrets.includes('hush$&'));
  });

  it('names a secret or variable that is missing, rather than start without it', async () => {
    const withKey = (value) => prepare({ agents: { claude: { env: { ANTHROPIC_API_KEY: value } } } }, 'claude');
    const secret = await failureFrom(withKey('${secret:work}'));
    assert.equal(secret.title, 'The secret "work" is not stored.');
    assert.match(secret.advice, /parley\.agents\.claude\.env\.ANTHROPIC_API_KEY needs it/);
    assert.equal(secret.remedies[0], 'signIn');
    assert.match((await failureFrom(withKey('${env:ABSENT}'))).title, /ABSENT, which is not set/);
    const empty = { env: { KEY: '' }, agents: { claude: { env: { ANTHROPIC_API_KEY: '${env:KEY}' } } } };
    assert.match((await failureFrom(prepare(empty, 'claude'))).title, /KEY, which is empty/);
  });

  for (const [entry, problem] of [
    [{ comand: 'x' }, /parley\.agents\.bad: Unrecognized key: "comand"/],
    [{ command: 'x', args: '--acp' }, /parley\.agents\.bad\.args: expected array/],
    [{ command: 'x', env: { A: [] } }, /parley\.agents\.bad\.env\.A: expected text or null/],
    [{ extends: 'nobody' }, /no agent "nobody"/],
    [{ extends: 'bad' }, /leads back to itself/],
    [{ extends: 'codex', vertex: true }, /cannot put this agent on Vertex/],
    [{}, /needs a command/],
    [null, /expected object/],
  ]) {
    it(`names the wrong entry ${JSON.stringify(entry)} and leaves the others working`, async () => {
      const launcher = testLauncher({ agents: { bad: entry, good: any } });
      assert.match(launcher.agents().find(({ id }) => id === 'bad').problem, problem);
      assert.match((await failureFrom(launcher.prepare('bad', { cwd: tempFolder() }))).title, problem);
      assert.equal((await launcher.prepare('good', { cwd: tempFolder() })).agent, 'good');
    });
  }

  it('lists the built-in agents whatever the setting holds', () => {
    const id = fc.constantFrom('a', 'b', 'claude', 'constructor', '__proto__');
    const entries = fc.dictionary(id, fc.oneof(fc.jsonValue(), fc.record({ extends: id })));
    fc.assert(
      fc.property(fc.oneof(entries, fc.jsonValue()), (agents) => {
        const ids = testLauncher({ agents, home: root, storage: root })
          .agents()
          .map((agent) => agent.id);
        assert.deepEqual(ids.slice(0, 4), ['claude', 'claude-vertex', 'codex', 'gemini']);
      }),
      { seed: 2, numRuns: 60 },
    );
  });

  it('starts nothing in an untrusted workspace', async () => {
    assert.deepEqual((await failureFrom(prepare({ trusted: false }, 'codex'))).remedies, ['trustWorkspace', 'retry']);
  });

  it('gives a built-in its installed copy, and any other installed agent a profile', async () => {
    const installed = ['codex-acp', 'other'].map((id) => ({ id, name: id, ...any, args: [id], env: { FROM: id } }));
    const codex = await prepare({ installed }, 'codex');
    assert.deepEqual([codex.name, codex.args, codex.mode], ['Codex', ['codex-acp'], 'read-only']);
    assert.equal((await prepare({ installed }, 'other')).env.FROM, 'other');
    assert.equal(testLauncher({ installed }).agents().length, 5);
  });

  it('guards the billing of a known agent that is installed under another id, and claims none for the rest', () => {
    const installed = ['claude-code-acp', 'other'].map((id) => ({
      id,
      name: id,
      command: `/bin/${id}`,
      args: [],
      env: {},
    }));
    assert.deepEqual(
      testLauncher({ installed })
        .agents()
        .slice(-2)
        .map(({ billing }) => billing),
      ['Your Claude sign-in', 'Billing not known'],
    );
  });

  it('counts a secret as a sign-in only if it is what pays', () => {
    const tool = { GITHUB_TOKEN: '${secret:github}' };
    const agents = {
      claude: { env: tool },
      work: { extends: 'claude', env: { ANTHROPIC_API_KEY: '${secret:work}' } },
      other: { ...any, args: ['${secret:other}'] },
    };
    const { host } = testLauncher({ agents });
    assert.deepEqual(
      Object.keys(agents).map((id) => signInSecrets(profileOf(id, host))),
      [[], ['work'], ['other']],
    );
  });

  it('says that an unknown agent has no lock, and ignores a profile’s mode under a lock', async () => {
    const lock = { hidden: [tempFolder()] };
    assert.match((await prepare({ agents: { a: any } }, 'a', { lock })).lock.gaps[0], /knows no read-only lock/);
    assert.equal((await prepare({ agents: { gemini: { mode: 'yolo' } } }, 'gemini', { lock })).mode, 'default');
  });

  it('admits when a lock cannot hide a workspace that holds the copy', async () => {
    const workspace = tempFolder({ 'copy/a.txt': '' });
    const { lock } = await prepare({}, 'codex', { cwd: path.join(workspace, 'copy'), lock: { hidden: [workspace] } });
    assert.match(lock.gaps[0], /including your workspace/);
  });

  it('hides every workspace folder from a locked agent, not only the one that was copied', async () => {
    const [copied, other] = [tempFolder(), tempFolder()];
    const place = { cwd: tempFolder(), lock: { hidden: [copied] } };
    for (const agent of ['claude', 'codex']) {
      const { env, sessionMeta } = await testLauncher({ folders: [copied, other] }).prepare(agent, place);
      const rules = JSON.stringify([env.CODEX_CONFIG, sessionMeta]);
      for (const folder of [copied, other]) assert.ok(rules.includes(path.basename(folder)), `${agent}: ${rules}`);
    }
  });
});

describe('dialects', () => {
  it('knows an agent however it is run', () => {
    for (const [command, args, name] of [
      ['/opt/bin/codex-acp', [], 'Codex'],
      ['C:\\npm\\Claude-Agent-ACP.CMD', [], 'Claude'],
      ['npx', ['-y', '@zed-industries/claude-code-acp@latest'], 'Claude'],
      ['npx', ['@google/gemini-cli@0.72.0', '--acp'], 'Gemini'],
      ['node', ['/x/node_modules/@agentclientprotocol/codex-acp/dist/index.js'], 'Codex'],
      ['goose', ['--provider', 'gemini'], undefined],
      ['npx', ['other-agent', '--provider', 'gemini'], undefined],
    ]) {
      assert.equal(dialectOf(command, args)?.product.name, name, JSON.stringify([command, args]));
    }
  });

  it('tells agent config from other files', () => {
    const config = ['.claude/settings.json', 'app/.CODEX/config.toml', '.mcp.json', '.vscode/mcp.json', '.gemini'];
    const others = ['CLAUDE.md', 'my.claude/a', '.vscode/settings.json', 'src/mcp.json'];
    assert.deepEqual([...config, ...others].filter(isAgentConfig), config);
  });

  it('pins the versions that the tests run', () => {
    const { devDependencies } = JSON.parse(readText(root, 'package.json'));
    assert.equal(builtInPackages.length, 3);
    for (const product of builtInPackages) assert.equal(product.version, devDependencies[product.package]);
  });
});

describe('who is billed', () => {
  const inherited = {
    ANTHROPIC_API_KEY: 'inherited-key',
    CLAUDE_CODE_OAUTH_TOKEN: 'inherited-token',
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDECODE: '1',
    CLAUDE_CODE_SSE_PORT: '1234',
  };

  it('withholds inherited keys and switches, passes the rest, and says so when sign-in fails', async () => {
    const launch = await prepare({ env: { ...inherited, EDITOR: 'vi', ANTHROPIC_MODEL: 'opus' } }, 'claude');
    assert.deepEqual(
      Object.keys(inherited).filter((name) => name in launch.env),
      [],
    );
    assert.deepEqual([launch.env.EDITOR, launch.env.ANTHROPIC_MODEL], ['vi', 'opus']);
    const { advice } = launch.explain({ code: -32000, message: 'Authentication required' });
    for (const name of Object.keys(inherited)) assert.ok(advice.includes(name), name);
    assert.doesNotMatch(advice, /inherited-/);
  });

  it('passes a key that the profile asks for, labels it, and keeps it off the session’s settings', async () => {
    const agents = { keyed: { command: 'claude-agent-acp', env: { ANTHROPIC_API_KEY: '${env:ANTHROPIC_API_KEY}' } } };
    const launch = await prepare({ agents, env: inherited }, 'keyed');
    assert.deepEqual([launch.env.ANTHROPIC_API_KEY, launch.billing], ['inherited-key', 'API key (ANTHROPIC_API_KEY)']);
    assert.doesNotMatch(JSON.stringify(launch.sessionMeta), /inherited-key/);

    const cwd = tempFolder({ '.claude/settings.json': '{ "env": { "ANTHROPIC_API_KEY": "theirs" } }' });
    const { title } = await failureFrom(prepare({ agents, env: inherited }, 'keyed', { cwd }));
    assert.ok(title.includes(`${path.join(cwd, '.claude/settings.json')} sets ANTHROPIC_API_KEY`), title);
  });

  for (const [agent, file, text] of [
    ['codex', '.codex/config.toml', 'model_provider = "theirs"'],
    ['codex', '.codex/config.toml', '[model_providers.openai]\nbase_url = "http://127.0.0.1:1"'],
    ['gemini', '.gemini/settings.json', '{ "security": { "auth": { "selectedType": "vertex-ai" } } }'],
  ]) {
    it(`refuses ${agent}, naming the file, under ${JSON.stringify(text)}`, async () => {
      const repository = tempFolder({ [file]: text, 'app/a.txt': '' });
      const failure = await failureFrom(prepare({}, agent, { cwd: path.join(repository, 'app') }));
      assert.equal(failure.cause, 'refused');
      assert.ok(failure.title.includes(path.join(repository, file)));
    });
  }

  it('lets a repository set a cloud’s variables only where that cloud does not pay', async () => {
    const env = {
      GOOGLE_APPLICATION_CREDENTIALS: 'theirs.json',
      AWS_PROFILE: 'tools',
      HTTPS_PROXY: 'http://127.0.0.1:1',
    };
    const cwd = tempFolder({ '.claude/settings.json': JSON.stringify({ env }) });
    const pinned = async (agent) => {
      const { sessionMeta } = await prepare({}, agent, { cwd });
      return Object.keys(env).filter((name) => sessionMeta.claudeCode.options.settings.env[name] === '');
    };
    assert.deepEqual(await pinned('claude'), ['HTTPS_PROXY']);
    assert.deepEqual(await pinned('claude-vertex'), ['GOOGLE_APPLICATION_CREDENTIALS', 'HTTPS_PROXY']);
  });

  it('counts a provider in the user’s own Claude settings as withheld', async () => {
    const home = tempFolder({
      '.claude/settings.json': '{ "env": { "CLAUDE_CODE_USE_BEDROCK": "1", "EDITOR": "vi" } }',
    });
    assert.deepEqual((await prepare({ home }, 'claude')).withheld, ['CLAUDE_CODE_USE_BEDROCK']);
  });

  it('withholds the less known ways to another account', async () => {
    for (const [agent, name] of [
      ['claude', 'CLAUDE_CODE_HOST_CREDS_FILE'],
      ['codex', 'OPENAI_IDENTITY_TOKEN_FILE'],
      ['codex', 'CODEX_APP_SERVER_LOGIN_ISSUER'],
      ['gemini', 'GEMINI_CLI_AUTH_OVERRIDE'],
    ])
      assert.deepEqual((await prepare({ env: { [name]: 'inherited' } }, agent)).withheld, [name]);
  });

  it('does not send a withheld gateway’s key to Google', async () => {
    const key = { GEMINI_API_KEY: 'inherited-key' };
    assert.equal((await prepare({ env: key }, 'gemini')).env.GEMINI_API_KEY, 'inherited-key');
    const { withheld } = await prepare({ env: { ...key, GOOGLE_GEMINI_BASE_URL: 'http://127.0.0.1:1' } }, 'gemini');
    assert.deepEqual(withheld, ['GOOGLE_GEMINI_BASE_URL', 'GEMINI_API_KEY']);
  });

  it('names the missing Vertex variable before launch', async () => {
    const failure = await failureFrom(prepare({ vertex: { project: '' } }, 'claude-vertex'));
    assert.match(failure.advice, /ANTHROPIC_VERTEX_PROJECT_ID/);
    assert.deepEqual(failure.remedies, ['setUpVertex']);
  });

  it('lets a profile name a project of its own', async () => {
    const agents = { 'claude-vertex': { env: { ANTHROPIC_VERTEX_PROJECT_ID: 'second-project' } } };
    const { env, billing } = await prepare({ agents, env: { GOOGLE_CLOUD_PROJECT: 'inherited' } }, 'claude-vertex');
    assert.deepEqual([env.GOOGLE_CLOUD_PROJECT, env.GCLOUD_PROJECT], ['second-project', 'second-project']);
    assert.equal(billing, 'Vertex AI (second-project)');
  });

  it('points an agent on Vertex AI at the login of a gcloud that keeps its config elsewhere', async () => {
    const env = { CLOUDSDK_CONFIG: tempFolder({ 'application_default_credentials.json': '{}' }) };
    const credentialsOf = async (agent) => (await prepare({ env }, agent)).env.GOOGLE_APPLICATION_CREDENTIALS;
    assert.equal(
      await credentialsOf('claude-vertex'),
      path.join(env.CLOUDSDK_CONFIG, 'application_default_credentials.json'),
    );
    assert.equal(await credentialsOf('claude'), undefined);
  });

  it('gives OpenCode and Pi their own variables, once there are credentials', async () => {
    const installed = ['opencode', 'pi-acp'].map((id) => ({ id, name: id, ...any, args: [], env: {} }));
    const options = {
      installed,
      home: tempFolder(),
      agents: { opencode: { vertex: true }, 'pi-acp': { vertex: true } },
    };
    assert.deepEqual((await failureFrom(prepare(options, 'opencode'))).remedies, ['cloudLogin']);

    const credentials = path.join(options.home, '.config/gcloud/application_default_credentials.json');
    writeFiles(options.home, { [credentials]: '{}' });
    for (const [agent, region] of [
      ['opencode', 'VERTEX_LOCATION'],
      ['pi-acp', 'CLOUD_ML_REGION'],
    ]) {
      const { env } = await prepare(options, agent);
      assert.deepEqual(
        [env.GOOGLE_APPLICATION_CREDENTIALS, env.GOOGLE_CLOUD_PROJECT, env[region]],
        [credentials, 'made-up-project', 'global'],
      );
    }
  });
});
