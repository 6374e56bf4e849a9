// Windows of desktop VS Code, one process each.
import path from 'node:path';
import { _electron } from 'playwright-core';
import { prepareDesktop } from '../desktop.js';

export async function desktopEditor(options) {
  const desktop = await prepareDesktop(options);
  let app;
  return {
    ...desktop,
    async openWindow(folder) {
      const { executablePath, env } = desktop;
      app = await _electron.launch({
        executablePath,
        env,
        args: [...desktop.args, '--no-sandbox', path.resolve(folder)],
      });
      return app.firstWindow();
    },
    closeWindow: () => app.close(),
    stop() {},
  };
}
