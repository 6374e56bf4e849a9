// Keeps the real agents on the scripted model: a made-up home, made-up keys, and nothing of the developer's.
import path from 'node:path';
import { stringify } from 'smol-toml';
import which from 'which';
import { fakeGcloud } from '../fake-gcloud.js';
import { root, tempFolder, writeFiles } from '../folders.js';

const BUILT_IN = ['claude', 'claude-vertex', 'codex', 'gemini'];

/** The `env` of a profile that points the built-in `agent` at one of the model's scripts. */
export function agentEnv(model, agent, script = agent) {
  const url = `${model.url}/${script}`;
  return {
    claude: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'made-up-key' },
    'claude-vertex': { ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`, CLAUDE_CODE_SKIP_VERTEX_AUTH: '1' },
    codex: { MODEL_PROVIDER: 'scripted', SCRIPTED_MODEL_KEY: `made-up-for-${script}` },
    gemini: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'made-up-key' },
  }[agent];
}

let gcloud;

/** An environment built from nothing, with the agents, Node and git on its PATH. */
export function bareEnv(home) {
  const { SystemRoot, PATHEXT, ComSpec, TEMP } = process.env;
  const windows = process.platform === 'win32';
  const programs = [
    // A real gcloud can lie beside git, and it asks for the cloud's metadata whatever it is told to do.
    (gcloud ??= fakeGcloud()).bin,
    path.dirname(process.execPath),
    path.join(root, 'node_modules/.bin'),
    path.dirname(which.sync('git')),
  ];
  const system = windows ? [path.join(SystemRoot, 'System32')] : ['/usr/bin', '/bin'];
  return {
    ...(windows ? { SystemRoot, PATHEXT, ComSpec, TEMP, USERPROFILE: home } : { SHELL: '/bin/sh', LANG: 'C.UTF-8' }),
    PATH: [...new Set([...programs, ...system])].join(path.delimiter),
    HOME: home,
    // No cloud metadata probe, browser, keychain or update check.
    METADATA_SERVER_DETECTION: 'none',
    AWS_EC2_METADATA_DISABLED: 'true',
    NO_BROWSER: '1',
    GEMINI_FORCE_FILE_STORAGE: 'true',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}

/** A home with the agents' own config, the environment to inherit, and Parley's settings for the built-in agents. */
export function offline(model, home = tempFolder()) {
  const url = `${model.url}/codex`;
  writeFiles(home, {
    '.codex/config.toml': `${stringify({
      model_provider: 'scripted',
      chatgpt_base_url: `${url}/backend-api/`,
      cli_auth_credentials_store: 'file',
      check_for_update_on_startup: false,
      model_providers: {
        scripted: { name: 'Scripted', base_url: `${url}/v1`, wire_api: 'responses', env_key: 'SCRIPTED_MODEL_KEY' },
      },
      features: { apps: false, plugins: false },
      analytics: { enabled: false },
      feedback: { enabled: false },
      otel: { metrics_exporter: 'none' },
    })}\n`,
    '.gemini/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    }),
  });
  const settings = {
    'parley.agents': Object.fromEntries(BUILT_IN.map((agent) => [agent, { env: agentEnv(model, agent) }])),
    'parley.vertex.project': 'made-up-project',
  };
  return { home, env: bareEnv(home), settings };
}
