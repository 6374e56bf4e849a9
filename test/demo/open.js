// Opens an editor, with a profile of its own, on the sample repository. All of it is deleted on exit.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { startCodeServer } from '../support/code-server.js';
import { prepareDesktop } from '../support/desktop.js';
import { packageExtension } from '../support/extension.js';
import { tempFolder } from '../support/folders.js';
import { chromiumPath, usesCodeServer } from '../support/programs.js';
import { createSample, demoSettings } from './sample.js';

/** Opens a browser window that signs itself in. The password stays in a private file, off the command line. */
function openSignedIn(url, password) {
  const { origin, search } = new URL(url);
  const form = `<form method="post" action="${origin}/login${search}"><input hidden name="password" value="${password}"></form>`;
  const folder = tempFolder({ 'sign-in.html': `${form}<script>document.forms[0].submit()</script>` });
  return execa(
    chromiumPath(),
    [
      `--app=${pathToFileURL(path.join(folder, 'sign-in.html')).href}`,
      `--user-data-dir=${folder}`,
      '--window-size=1400,900',
      '--no-first-run',
      '--password-store=basic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      ...(process.getuid() === 0 ? ['--no-sandbox', '--test-type'] : []),
    ],
    { stdio: 'ignore', reject: false },
  );
}

const vsix = await packageExtension();
const folder = createSample();
const settings = { ...demoSettings(), 'parley.registry.url': undefined };
const profile = tempFolder();
fs.cpSync(path.join(import.meta.dirname, 'opener'), path.join(profile, 'extensions/opener'), { recursive: true });

if (usesCodeServer()) {
  // The editor has a terminal, so other users of this machine must not be able to walk in.
  const password = randomBytes(8).toString('hex');
  const server = await startCodeServer({ vsix, profile, password, graceSeconds: 3600 });
  server.writeSettings(settings);
  const url = `${server.url}/?folder=${encodeURIComponent(folder)}`;
  console.log(`\nThe demo is at ${url}\nPassword: ${password}\nPress Ctrl+C to end it.`);

  if (process.platform === 'darwin' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) {
    const { failed } = await openSignedIn(url, password);
    if (!failed) process.exit();
  }
} else {
  const desktop = await prepareDesktop({ vsix, profile });
  desktop.writeSettings(settings);
  console.log('\nClose the window to end the demo.');
  await execa(desktop.executablePath, [...desktop.args, folder], {
    env: desktop.env,
    extendEnv: false,
    stdio: 'ignore',
  });
}
