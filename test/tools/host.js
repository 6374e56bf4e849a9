// Runs test/host inside an extension host. An argument keeps only the tests whose title matches it.
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { startBrowser, startCodeServer } from '../support/code-server.js';
import { prepareDesktop } from '../support/desktop.js';
import { buildExtension } from '../support/extension.js';
import { fakeAgent } from '../support/fake.js';
import { gitRepository, readText, root, tempFolder } from '../support/folders.js';
import { usesCodeServer } from '../support/programs.js';
import { until } from '../support/until.js';

const agent = fakeAgent();
const folder = gitRepository({ 'README.md': '# Project\n' });
const report = path.join(tempFolder(), 'report.txt');
const env = { PARLEY_HOST_REPORT: report, PARLEY_HOST_AGENT: agent.folder, PARLEY_HOST_GREP: process.argv[2] };
const settings = { 'parley.agents': { fake: agent.profile }, 'parley.defaultAgent': 'fake', 'files.autoSave': 'off' };
const paths = {
  extensionDevelopmentPath: await buildExtension(),
  extensionTestsPath: path.join(root, 'test/host/index.cjs'),
};

async function onDesktop() {
  const desktop = await prepareDesktop({ env });
  desktop.writeSettings(settings);
  // test-electron adds this process's whole environment to the one that it is given.
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, JSON.parse(JSON.stringify(desktop.env)));
  await runTests({ ...paths, vscodeExecutablePath: desktop.executablePath, launchArgs: [folder, ...desktop.args] });
}

async function onCodeServer() {
  const [server, browser] = await Promise.all([startCodeServer({ env }), startBrowser()]);
  server.writeSettings(settings);
  const page = await browser.newPage();
  const errors = [];
  let exit;
  await page.exposeFunction('codeAutomationExit', (code) => (exit = { code }));
  await page.exposeFunction('codeAutomationLog', (level, parts) => level === 'error' && errors.push(parts.join(' ')));
  const remote = `vscode-remote://${new URL(server.url).host}`;
  const payload = JSON.stringify(Object.entries(paths).map(([key, file]) => [key, remote + file]));
  try {
    await page.goto(`${server.url}/?${new URLSearchParams({ folder, payload }).toString()}`);
    const { code } = await until('the tests to end', () => exit, 600_000);
    if (code !== 0) throw new Error(errors.slice(-5).join('\n'));
  } finally {
    await browser.close();
  }
}

const failure = await (usesCodeServer() ? onCodeServer() : onDesktop()).catch((error) => error);
const text = readText(report) ?? '';
console.log(text);
if (failure && !/\d+ failing/.test(text)) console.error(failure);
process.exit(failure ? 1 : 0);
