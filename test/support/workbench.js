// The packaged extension in a real editor. The editor starts once, when the first suite needs it.
import fs from 'node:fs';
import path from 'node:path';
import { packageExtension } from './extension.js';
import { root, tempFolder, writeFiles } from './folders.js';
import { usesCodeServer } from './programs.js';
import { browserEditor } from './workbench/browser-editor.js';
import { desktopEditor } from './workbench/desktop-editor.js';
import { listenForProbe } from './workbench/probe-socket.js';
import { openWindow } from './workbench/window.js';

let started;

async function startEditor() {
  const vsix = process.env.PARLEY_VSIX ? path.resolve(process.env.PARLEY_VSIX) : await packageExtension();
  const probe = await listenForProbe();
  const profile = tempFolder();
  fs.cpSync(path.join(import.meta.dirname, 'workbench/probe'), path.join(profile, 'extensions/probe'), {
    recursive: true,
  });
  const app = await (usesCodeServer() ? browserEditor : desktopEditor)({
    vsix,
    profile,
    env: { PARLEY_PROBE: probe.address },
  });
  return { app, probe };
}

/** Opens a window outside mocha, for benchmarks and screenshots. Close it before opening another. */
export async function openEditor(options = {}) {
  return openWindow(await (started ??= startEditor()), options);
}

export async function stopEditor() {
  await (await started)?.app.stop();
  started = undefined;
}

async function saveEvidence(editor, test) {
  const folder = path.join(root, '.cache/failures', test.fullTitle().replace(/\W+/g, '-').slice(0, 100));
  writeFiles(folder, {
    'extension-host.log': editor.log(/parley|exthost/i),
    'console.log': editor.consoleErrors.join('\n'),
    'fake-agent.json': JSON.stringify(editor.agent.log(), null, 2),
  });
  if (!editor.page.isClosed()) await editor.screenshot('window', folder);
  console.log(`Screenshot and logs: ${path.relative(root, folder)}`);
}

const hooked = new WeakSet();

/** Gives the enclosing `describe` a fresh window. The returned object is filled in before its first test. */
export function useEditor(options = {}) {
  const editor = {
    async open(next = {}) {
      await editor.close?.();
      const window = await openEditor(next);
      Object.assign(editor, window);
      Object.defineProperty(editor, 'pid', { get: () => window.pid, set() {}, configurable: true });
    },
  };

  before('open a window', async function () {
    this.timeout(300_000);
    let suite = this.test.parent;
    while (suite.parent) suite = suite.parent;
    if (!hooked.has(suite)) hooked.add(suite.afterAll('stop the editor', stopEditor));
    await editor.open(typeof options === 'function' ? await options(editor) : options);
  });
  afterEach('keep the evidence of a failure', async function () {
    if (!this.currentTest.isFailed()) return;
    await saveEvidence(editor, this.currentTest);
    // A failing hook ends its describe, whose later tests would each wait in vain on a window in the wrong state.
    throw new Error('The rest of this file’s tests in the same window were not run.');
  });
  after('close the window', () => editor.close?.());
  return editor;
}
