// Windows of one code-server, as tabs of one browser.
import { startBrowser, startCodeServer } from '../code-server.js';

export async function browserEditor(options) {
  const [server, browser] = await Promise.all([startCodeServer(options), startBrowser()]);
  const [blank] = browser.pages();
  const devtools = await browser.newCDPSession(blank);

  return {
    ...server,
    async openWindow(folder) {
      // The workbench keeps its layout, mementos and secrets in the browser.
      await devtools.send('Storage.clearDataForOrigin', {
        origin: server.url,
        storageTypes: 'indexeddb,local_storage',
      });
      const page = await browser.newPage();
      page.on('dialog', (dialog) => dialog.accept());
      await page.goto(`${server.url}/?folder=${encodeURIComponent(folder)}`, { waitUntil: 'commit' });
      return page;
    },
    async closeWindow(page) {
      // A tab that just vanishes looks like a lost connection, and the server would keep its extension host.
      await page.goto('about:blank');
      await page.close();
    },
    async stop() {
      await browser.close();
      server.stop();
    },
  };
}
