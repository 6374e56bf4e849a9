// Launchers that know nothing of the machine's own environment, home or settings.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { createLauncher } from '../../src/agents/profiles/launcher.ts';

const AGENT_BIN = fileURLToPath(new URL('../../node_modules/.bin', import.meta.url));
const VERTEX = { project: 'made-up-project', region: 'global', model: 'claude-sonnet-4-6' };

/** The real agents, this Node and the system's own programs. */
export const agentPath = [AGENT_BIN, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter);

let scratch;

/** A new folder, removed when the tests end. `files` maps relative paths to text, or to values to write as JSON. */
export function folderWith(files = {}) {
  if (!scratch) {
    scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'parley-launch-')));
    process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  }
  return writeFiles(fs.mkdtempSync(path.join(scratch, 'f')), files);
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** `options` is read live, so a test can change it. `consent` is an answer, or a function that gives one. */
export function testLauncher(options = {}) {
  const home = options.home ?? options.env?.HOME ?? folderWith();
  const allowed = {};
  const asked = [];
  const host = {
    settings: () => ({ agents: {}, mcpServers: {}, ...options, vertex: { ...VERTEX, ...options.vertex } }),
    env: { HOME: home, PATH: agentPath, ...options.env },
    home,
    storage: options.storage ?? folderWith(),
    folders: () => options.folders ?? [],
    trusted: () => options.trusted ?? true,
    secret: async (name) => options.secrets?.[name],
    input: options.input,
    installed: () => options.installed ?? [],
    consent: {
      allowed: (file) => allowed[file],
      allow: async (digests) => void Object.assign(allowed, digests),
      async ask(request) {
        asked.push(request);
        return typeof options.consent === 'function' ? options.consent(request) : (options.consent ?? true);
      },
    },
  };
  return { ...createLauncher(host), host, asked };
}

/** Inherited addresses are withheld from agents, so each profile has to name the scripted model itself. */
function offlineAgents({ HOME: _home, PATH: _path, ...env }, more = {}) {
  const agents = { ...more };
  for (const id of ['claude-vertex', 'codex', 'gemini'])
    agents[id] = { ...more[id], env: { ...env, ...more[id]?.env } };
  return agents;
}

/** `claude-vertex`, `codex` and `gemini` on a scripted model. `offline` is what `offlineEnv` returns. */
export function offlineLauncher(offline, options = {}) {
  return testLauncher({
    ...options,
    env: { ...offline, ...options.env },
    agents: offlineAgents(offline, options.agents),
  });
}

/** The same, as an editor's user settings. */
export function offlineSettings(offline, agents) {
  return {
    'parley.agents': offlineAgents(offline, agents),
    'parley.vertex.project': VERTEX.project,
    'parley.vertex.model': VERTEX.model,
  };
}
