// The entry that the editor calls, on desktop and on code-server alike. It runs test/host/*.test.js.
const fs = require('node:fs');
const path = require('node:path');
const { format } = require('node:util');

exports.run = async () => {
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
