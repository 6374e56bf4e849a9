// Finds, or installs, the editor and the browser that the tests and the demo drive.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import which from 'which';
import { root } from './folders.js';

const CODE_SERVER_VERSION = '4.114';
const prefix = path.join(os.homedir(), '.cache/parley', `code-server-${CODE_SERVER_VERSION}`);
const cached = path.join(prefix, 'bin/code-server');

const onPath = (name) => which.sync(name, { nothrow: true });
const run = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 'inherit', 'inherit'] });

/** Whether to use code-server rather than download desktop VS Code. PARLEY_EDITOR overrides the choice. */
export function usesCodeServer() {
  if (process.env.PARLEY_EDITOR) return process.env.PARLEY_EDITOR === 'code-server';
  return (
    process.platform !== 'win32' && Boolean(fs.existsSync(cached) || onPath('code-server') || onPath('micromamba'))
  );
}

export function codeServerPath() {
  if (fs.existsSync(cached)) return cached;
  if (!onPath('micromamba')) return which.sync('code-server');
  console.log(`Installing code-server ${CODE_SERVER_VERSION} into ${prefix}`);
  const source = ['--override-channels', '--channel', 'conda-forge', `code-server=${CODE_SERVER_VERSION}`];
  run('micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, ...source);
  return cached;
}

export function chromiumPath() {
  const installed = ['chromium', 'chromium-browser', 'google-chrome', chromium.executablePath()]
    .map(onPath)
    .find(Boolean);
  if (installed) return installed;
  console.log('Installing Chromium');
  if (process.getuid?.() === 0 && onPath('apt-get')) {
    run('apt-get', 'update', '-qq');
    run('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', 'chromium', 'fonts-dejavu-core');
    return which.sync('chromium');
  }
  run(process.execPath, path.join(root, 'node_modules/playwright-core/cli.js'), 'install', '--no-shell', 'chromium');
  return chromium.executablePath();
}
