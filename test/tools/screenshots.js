// Takes the README's pictures from the demo, in the packaged extension.
import fs from 'node:fs';
import path from 'node:path';
import { CART, createSample, demoSettings } from '../demo/sample.js';
import { root } from '../support/folders.js';
import { until } from '../support/until.js';
import { openEditor, stopEditor } from '../support/workbench.js';

const folder = path.join(root, 'docs/images');
fs.mkdirSync(folder, { recursive: true });
try {
  const editor = await openEditor({
    folder: createSample(),
    settings: {
      ...demoSettings(),
      'editor.minimap.enabled': false,
      'comments.openView': 'never',
      'workbench.hover.delay': 60_000,
    },
  });
  const { page } = editor;
  const take = async (name) => {
    await editor.execute('notifications.clearAll');
    await page.mouse.move(900, 600);
    fs.copyFileSync(await editor.screenshot(name), path.join(folder, `${name}.png`));
  };

  await editor.theme('dark');
  await editor.openFile(CART);
  await editor.command('Parley: Open Chat');
  await editor.sidebarWidth(420);
  await editor.command('Parley: Review Working Tree');
  await editor.notification('finding').waitFor();
  await editor.command('Parley: Show Last Review');
  await page.locator('.review-widget .comment-body').waitFor();
  await take('review');

  await editor.command('Parley: Open Chat');
  await editor.execute('parley.reviews.removeView');
  await editor.execute('parley.jobs.removeView');
  await editor.execute('workbench.action.toggleCommenting');
  const chat = await editor.chat();
  await chat.send('Fix the failing check');
  await editor.quickInput.getByText('Show the Edit').waitFor();
  await chat.frame.locator('.diff-line span').first().waitFor();
  await take('permission');

  await editor.pick('Allow');
  await chat.frame.locator('[data-kind=turn]').waitFor();
  await page.locator('.codelens-decoration', { hasText: 'Undo' }).first().waitFor();
  await take('chat');

  const keywordColour = () => chat.frame.locator('.code-block pre span').first().getAttribute('style');
  const inDark = await keywordColour();
  await editor.theme('light');
  await until('the light colours', async () => (await keywordColour()) !== inDark);
  await editor.command('Parley: Show Changes');
  await page.locator('.multiDiffEditor .view-line').first().waitFor();
  await take('undo');
} finally {
  await stopEditor();
}
