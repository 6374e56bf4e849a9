// Opens an editor, with a profile of its own, on the sample repository. All of it is deleted on exit.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { startBrowser, startCodeServer } from '../support/code-server.js';
import { prepareDesktop } from '../support/desktop.js';
import { packageExtension } from '../support/extension.js';
import { tempFolder } from '../support/folders.js';
import { usesCodeServer } from '../support/programs.js';
import { createSample, demoSettings } from './sample.js';

// The last flag hides the bar in which Chromium warns of Playwright's flags.
const WINDOW = ['--window-size=1400,900', '--test-type'];

const vsix = await packageExtension();
const folder = createSample();
const settings = { ...demoSettings(), 'workbench.startupEditor': 'readme', 'parley.registry.url': undefined };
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
    const browser = await startBrowser({ headless: false, viewport: null, reducedMotion: null, args: WINDOW });
    browser.on('close', () => process.exit());
    await browser.request.post(`${server.url}/login`, { form: { password } });
    await browser.pages()[0].goto(url);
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
