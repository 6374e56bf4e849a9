import fs from 'node:fs';
import path from 'node:path';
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
  // The editor in a browser can start before it has read a workspace file. A change to the file does not
  // always make it read again, and then only a reload does.
  await until('the second folder', async () => {
    fs.appendFileSync(file, '\n');
    await row.waitFor({ timeout: 8000 }).catch(async (error) => {
      await editor.page.reload();
      await editor.page.getByText('two (Workspace)').first().waitFor();
      throw error;
    });
    return true;
  });
  // A folder that comes late is folded.
  await until('the second folder to unfold', async () => {
    if ((await row.getAttribute('aria-expanded')) === 'true') return true;
    await row.click();
    return false;
  });
}
