import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '../folders.js';
import { until } from '../until.js';

/** Reopens the window on its own folder and `folder`, which the explorer calls `name`. */
export async function openWithSecondFolder(editor, folder, name) {
  const folders = [{ path: editor.folder }, { path: folder, name }];
  const file = path.join(tempFolder({ 'two.code-workspace': JSON.stringify({ folders }) }), 'two.code-workspace');
  await editor.evaluate((vscode, workspace) => {
    setTimeout(() =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(workspace), { forceReuseWindow: true }),
    );
  }, file);
  await editor.page.getByText('two (Workspace)').first().waitFor();
  const row = editor.page.getByRole('treeitem', { name });
  // The editor in a browser can start before it has read a workspace file. It then reloads by itself when it has, or
  // never reads it. Only a window whose extensions began with both folders stays.
  const beganWithBoth = () => Promise.race([editor.evaluate(() => globalThis.foldersAtStart === 2), sleep(250, false)]);
  await until('a window with both folders', () =>
    until('its extensions', beganWithBoth, 10_000).catch(async (error) => {
      fs.appendFileSync(file, '\n');
      await editor.page.reload();
      throw error;
    }),
  );
  // A folder that came late is folded.
  await until('the second folder to unfold', async () => {
    if ((await row.getAttribute('aria-expanded')) === 'true') return true;
    await row.click();
    return false;
  });
}
