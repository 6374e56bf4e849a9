// Desktop VS Code, downloaded by @vscode/test-electron, with a profile and a home of its own.
import path from 'node:path';
import { downloadAndUnzipVSCode, runVSCodeCommand } from '@vscode/test-electron';
import { QUIET } from './code-server.js';
import { root, tempFolder, writeFiles } from './folders.js';
import { bareEnv } from './scripted-model/offline.js';

// Native dialogs and menus are out of a test's reach.
const DRAWN = { 'window.dialogStyle': 'custom', 'window.titleBarStyle': 'custom', 'files.simpleDialog.enable': true };

export async function prepareDesktop({ vsix, profile = tempFolder(), env: extraEnv } = {}) {
  const download = { cachePath: path.join(root, '.vscode-test') };
  const executablePath = await downloadAndUnzipVSCode(download);
  const home = path.join(profile, 'home');
  const data = path.join(profile, 'data');
  const { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR } = process.env;
  const env = { ...bareEnv(home), DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, ...extraEnv };
  writeFiles(home, { '.profile': `export PATH='${env.PATH}'\n` });

  const args = [`--user-data-dir=${data}`, `--extensions-dir=${path.join(profile, 'extensions')}`];
  if (vsix) await runVSCodeCommand([...args, '--install-extension', vsix], download);
  args.push('--skip-welcome', '--skip-release-notes', '--disable-updates', '--use-inmemory-secretstorage');

  const writeSettings = (settings) =>
    writeFiles(data, { 'User/settings.json': JSON.stringify({ ...QUIET, ...DRAWN, ...settings }, null, 2) });
  return { executablePath, args, env, home, data, writeSettings };
}
