// code-server on loopback, with a profile and a home of its own, and the browser in front of it.
import { execFile, spawn } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { tempFolder, writeFiles } from './folders.js';
import { chromiumPath, codeServerPath } from './programs.js';
import { bareEnv } from './scripted-model/offline.js';
import { isAlive, until } from './until.js';

/** Settings for an editor that opens on the work and stays off the network. */
export const QUIET = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'parley.registry.url': '',
  'remote.autoForwardPorts': false,
  'security.workspace.trust.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/** `profile` may already hold unpacked extensions. With a `password`, the server asks for it. */
export async function startCodeServer({
  vsix,
  profile = tempFolder(),
  env: extraEnv,
  password,
  graceSeconds = 5,
} = {}) {
  const program = codeServerPath();
  const home = path.join(profile, 'home');
  const data = path.join(profile, 'data');
  const env = { ...bareEnv(home), EXTENSIONS_GALLERY: '{}', ...extraEnv };
  // The extension host takes its PATH from a login shell; the server needs the Node that it was built for.
  writeFiles(home, { '.profile': `export PATH='${env.PATH}'\n` });
  env.PATH = [path.dirname(program), env.PATH].join(path.delimiter);
  writeFiles(profile, { 'config.yaml': JSON.stringify(password ? { auth: 'password', password } : { auth: 'none' }) });

  const args = [
    '--config',
    path.join(profile, 'config.yaml'),
    '--user-data-dir',
    data,
    '--extensions-dir',
    path.join(profile, 'extensions'),
  ];
  if (vsix) await promisify(execFile)(program, [...args, '--install-extension', vsix], { env });
  args.push('--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy');
  // A closing tab does not always get to say goodbye; its extension host then ends after this many seconds.
  args.push('--reconnection-grace-time', String(graceSeconds));
  const server = spawn(program, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));

  const stop = () => isAlive(server.pid) && process.kill(-Number(server.pid), 'SIGKILL');
  process.prependOnceListener('exit', stop);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
  const url = await until(
    'code-server to listen',
    () => output.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0] ?? server.exitCode !== null,
  );
  if (url === true) throw new Error(`code-server did not start:\n${output}`);

  /** Replaces all settings. A server reads those of machine scope from a file of their own. */
  function writeSettings(settings) {
    const text = JSON.stringify({ ...QUIET, ...settings }, null, 2);
    writeFiles(data, { 'User/settings.json': text, 'Machine/settings.json': text });
  }

  return { url, home, data, writeSettings, stop };
}

/** A browser with a profile on disk: its code cache makes every window after the first start faster. */
export function startBrowser() {
  return chromium.launchPersistentContext(tempFolder(), {
    executablePath: chromiumPath(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    reducedMotion: 'reduce',
  });
}
