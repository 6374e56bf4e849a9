// The entry that the editor calls, on desktop and on code-server alike. It runs test/host/*.test.js.
const fs = require('node:fs');
const { registerHooks } = require('node:module');
const path = require('node:path');
const { format } = require('node:util');

/** The editor's own hook for `import 'vscode'` waits for this thread, which deadlocks beside a synchronous hook. */
function provideEditorApi() {
  globalThis.editorApi = require('vscode');
  const source = `export const { ${Object.keys(globalThis.editorApi).join(', ')} } = globalThis.editorApi;`;
  const url = `data:text/javascript,${encodeURIComponent(source)}`;
  registerHooks({
    resolve: (specifier, context, next) =>
      specifier === 'vscode' ? { url, shortCircuit: true } : next(specifier, context),
  });
}

exports.run = async () => {
  provideEditorApi();
  await import('../support/load-source.js');
  const { default: Mocha } = await import('mocha');
  // The editor swallows or decorates what an extension logs, so the report goes through a file.
  Mocha.reporters.Base.consoleLog = (...parts) =>
    fs.appendFileSync(process.env.PARLEY_HOST_REPORT, `${format(...parts)}\n`);

  const mocha = new Mocha({ timeout: 120_000, color: false, grep: process.env.PARLEY_HOST_GREP });
  for (const name of fs.readdirSync(__dirname).sort()) {
    if (name.endsWith('.test.js')) mocha.addFile(path.join(__dirname, name));
  }
  await mocha.loadFilesAsync();
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures) throw new Error(`${failures} failed`);
};
