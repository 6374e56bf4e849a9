// The one test that needs the network: npm fetches a real agent from the registry that this machine is set up for.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { builtInPackages } from '../../src/agents/dialects/index.ts';
import { catalog } from '../../src/agents/install/catalog.ts';
import { install } from '../../src/agents/install/install.ts';
import { installedAgents, installRecords } from '../../src/agents/install/records.ts';
import { readText, root, tempFolder } from '../support/folders.js';
import { offlineLauncher, testLauncher } from '../support/launcher.js';
import { pathWithoutAgents } from '../support/registry.js';
import { scriptedModel } from '../support/scripted-model.js';
import { testSessions } from '../support/sessions.js';

/** A home whose npm has this machine's registry, certificates and cache, and nothing else of the developer's. */
async function homeForNpm() {
  const { stdout } = await execa('npm', ['config', 'get', 'registry', 'cafile', 'cache'], { cwd: tempFolder() });
  return tempFolder({ '.npmrc': `${stdout.replace(/^\w+=null$/gm, '')}\nprefer-offline=true\n` });
}

describe('installing a real agent', () => {
  it('pins each built-in agent to the version that these tests run', () => {
    const { devDependencies } = JSON.parse(readText(root, 'package.json'));
    for (const { package: name, version } of builtInPackages) assert.equal(version, devDependencies[name], name);
  });

  it('installs Gemini with npm, and gets an answer from that copy', async () => {
    const storage = tempFolder();
    const env = { PATH: pathWithoutAgents('npm'), NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
    const { host } = testLauncher({ storage, env, home: await homeForNpm() });
    const { release } = catalog([], installRecords(storage)).find(({ id }) => id === 'gemini');
    await install(release, { host, signal: new AbortController().signal });

    const model = await scriptedModel();
    const sessions = testSessions(
      offlineLauncher(model, { env: { PATH: env.PATH }, installed: installedAgents(storage) }),
    );
    try {
      model.script('gemini').add({ say: 'Installed and answering.' });
      const session = sessions.open({ purpose: 'chat', agent: 'gemini', cwd: tempFolder() });
      const { text, failure } = await session.prompt('Hello');
      assert.deepEqual([failure, text], [undefined, 'Installed and answering.']);
      assert.ok(session.launch.args.some((arg) => arg.startsWith(storage)));
    } finally {
      await sessions.dispose();
      model.close();
    }
  });
});
