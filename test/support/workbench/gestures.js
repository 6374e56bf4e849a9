// What a person does in the workbench, and what they see.
import path from 'node:path';
import { root } from '../folders.js';
import { until } from '../until.js';

const TEXT_BOX = 'textarea:visible, [contenteditable]:visible';

export function gestures(page) {
  const quickInput = page.locator('.quick-input-widget');
  const field = quickInput.locator('.quick-input-box input');
  const rows = quickInput.locator('.quick-input-list .monaco-list-row:visible');
  const toasts = page.locator('.notification-list-item:visible');
  const notification = (text) => toasts.filter({ hasText: text }).first();

  /** Types into the palette until `row` shows: at start-up the list is still growing. */
  async function choose(query, row) {
    await until(`"${query}" in the palette`, async () => {
      if (await quickInput.isVisible()) await page.keyboard.press('Escape');
      await page.keyboard.press('F1');
      await field.fill(query, { timeout: 3000 });
      await row.waitFor({ timeout: 3000 });
      await row.click({ timeout: 10_000 });
      return true;
    });
  }

  const labelled = (label) => {
    const exactly = new RegExp(`^\\s*${label.replace(/[^\w ]/g, '\\$&')}(…|\\.\\.\\.)?$`);
    return rows.locator('.label-name').filter({ hasText: exactly }).first();
  };

  async function findChat() {
    for (const frame of page.frames().toReversed()) {
      const host = frame.parentFrame();
      if (!host?.url().includes('extensionId=parley.parley')) continue;
      const shown = await (await host.frameElement()).isVisible();
      if (shown && (await frame.locator(TEXT_BOX).count())) return frame;
    }
  }

  /** The newest chat that is on screen. Ask again after it was hidden or the window reloaded. */
  async function chat() {
    const frame = await until('a chat on screen', findChat);
    const box = frame.locator(TEXT_BOX).last();
    const text = () => frame.locator('body').innerText();
    return {
      frame,
      box,
      text,
      async send(message) {
        await box.fill(message);
        await box.press('Enter');
      },
      waitFor: (wanted) =>
        until(`${wanted} in the chat`, async () => {
          const shown = await text();
          if (typeof wanted === 'string' ? shown.includes(wanted) : wanted.test(shown)) return shown;
          throw new Error(`The chat shows:\n${shown}`);
        }),
    };
  }

  async function sidebarWidth(width) {
    const { x, y, width: current, height } = await page.locator('.part.sidebar').boundingBox();
    await page.mouse.move(x + current, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width, y + height / 2, { steps: 2 });
    await page.mouse.up();
    await page.mouse.move(0, 0);
  }

  return {
    quickInput,
    chat,
    notification,
    sidebarWidth,
    command: (title) => choose(`>${title}`, labelled(title)),
    openFile: (file) => choose(file, labelled(path.basename(file))),
    /** Clicks the row whose label is `text`, or else the first that contains it. */
    async pick(text) {
      const containing = rows.filter({ hasText: text }).first();
      await containing.waitFor();
      await (typeof text === 'string' && (await labelled(text).count()) ? labelled(text) : containing).click();
    },
    async picks() {
      await rows.first().waitFor();
      return rows.allInnerTexts();
    },
    async input(text) {
      await field.fill(text);
      await field.press('Enter');
    },
    notifications: () => toasts.locator('.notification-list-item-message').allInnerTexts(),
    answer: (text, button) => notification(text).getByRole('button', { name: button, exact: true }).click(),
    dialog: (button) => page.locator('.monaco-dialog-box').getByRole('button', { name: button, exact: true }).click(),
    statusBar: (text) => page.locator('.statusbar-item:visible', { hasText: text }).first(),
    async screenshot(name, folder = path.join(root, '.cache/screenshots')) {
      const file = path.join(folder, `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    },
  };
}
