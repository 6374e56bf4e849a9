// Launchers that know nothing of the machine's own environment, home or settings.
import { createLauncher } from '../../src/agents/profiles/launcher.ts';
import { tempFolder } from './folders.js';
import { bareEnv, offline } from './scripted-model/offline.js';

const VERTEX = { project: 'made-up-project', region: 'global', model: 'claude-sonnet-4-6' };

/** `options` is read live, so a test can change it. `consent` is an answer, or a function that gives one. */
export function testLauncher(options = {}) {
  const home = options.home ?? options.env?.HOME ?? tempFolder();
  const allowed = {};
  const asked = [];
  const host = {
    settings: () => ({ agents: {}, mcpServers: {}, ...options, vertex: { ...VERTEX, ...options.vertex } }),
    env: { ...bareEnv(home), ...options.env },
    home,
    storage: options.storage ?? tempFolder(),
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

/** The four built-in agents, each on the script of its own name. `options.agents` adds or replaces profiles. */
export function offlineLauncher(model, options = {}) {
  const { home, settings } = offline(model, options.home);
  return testLauncher({ ...options, home, agents: { ...settings['parley.agents'], ...options.agents } });
}
