import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { install } from '../../src/agents/install/install.ts';
import { agentFolder, installedAgents } from '../../src/agents/install/records.ts';
import { fetchRegistry } from '../../src/agents/install/registry.ts';
import { tempFolder } from './folders.js';
import { testLauncher } from './launcher.js';
import { testSessions } from './sessions.js';
import { fakeAgent } from './fake.js';

/** The text of a program that is an agent, and answers every prompt with `reply`. */
export function agentSaying(reply, behaviour) {
  const { args } = fakeAgent({ ...behaviour, reply: [{ say: reply }] }).profile;
  return `#!/usr/bin/env node\nprocess.argv[2] = ${JSON.stringify(args[1])};\nimport(require('url').pathToFileURL(${JSON.stringify(args[0])}));\n`;
}

/** A user with empty storage, who installs from `server`. */
export function installer(server, { storage = tempFolder(), ...options } = {}) {
  const launcher = testLauncher({ storage, ...options });
  const { host } = launcher;
  host.installed = () => installedAgents(storage);
  return {
    storage,
    host,
    async install(id, work) {
      const { listings } = await fetchRegistry(storage, server.url);
      const { release } = listings.find((listing) => listing.id === id);
      await install(release, { host, signal: new AbortController().signal, ...work });
    },
    /** Installs in another process, as a second window would. Returns the function that kills it. */
    installElsewhere(id) {
      const given = [{ url: server.url }, { storage, home: host.home, env: host.env }].map((value) =>
        JSON.stringify(value),
      );
      const script = `const { installer } = await import(${JSON.stringify(import.meta.url)});
        await installer(${given.join()}).install(${JSON.stringify(id)});`;
      const args = ['--import', import.meta.resolve('./load-source.js'), '--input-type=module', '-e', script];
      const other = spawn(process.execPath, args, { env: { ...host.env, TMPDIR: host.home }, stdio: 'inherit' });
      const exited = once(other, 'exit');
      return () => (other.kill('SIGKILL'), exited);
    },
    async ask(agent) {
      const sessions = testSessions(launcher);
      const { text, failure } = await sessions.open({ purpose: 'chat', agent, cwd: tempFolder() }).prompt('Hello');
      await sessions.dispose();
      return failure?.title ?? text;
    },
    /** The versions that have a folder, and any other file but the record. */
    stored: (id) =>
      fs
        .readdirSync(agentFolder(storage, id))
        .flatMap((name) => (name === 'installed.json' ? [] : name.replace(/-\d+-\w{6}$/, ''))),
  };
}
