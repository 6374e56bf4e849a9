// Asks what a background rescue's copy needs for the project's tests to run there.
import * as vscode from 'vscode';
import { ignoredPaths } from '../../jobs/rescue/ignored-files.ts';
import { capture } from '../../snapshots/capture.ts';
import { openStore } from '../../snapshots/store.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { type CopySetup, settingsFor } from './run.ts';

export async function setUpCopies({ context }: Parley, cwd: string): Promise<void> {
  const { setupCommand, copyIgnored } = settingsFor(cwd);
  const snapshot = await capture(await openStore(context.globalStorageUri.fsPath, cwd));
  const copied = new Set(ignoredPaths(snapshot, copyIgnored));
  const paths = new Set([
    ...copyIgnored,
    ...snapshot.leftOut.map(({ path }) => path).filter((path) => !copied.has(path)),
  ]);
  const rows = [...paths].map((path) => ({ path, label: inLabel(path), picked: copyIgnored.includes(path) }));
  const title = 'Set Up Background Rescues';
  const placeHolder = 'Tick the ignored paths to copy along, such as installed packages';
  const chosen =
    rows.length > 0
      ? await vscode.window.showQuickPick(rows, { title, placeHolder, canPickMany: true, ignoreFocusOut: true })
      : [];
  if (!chosen) return;
  const prompt = 'A command to run in each new copy before the agent starts. Leave it empty for none.';
  const command = await vscode.window.showInputBox({
    title,
    prompt,
    placeHolder: 'npm ci',
    value: setupCommand,
    ignoreFocusOut: true,
  });
  if (command === undefined) return;

  const settings = vscode.workspace.getConfiguration('parley.rescue');
  const own: CopySetup = { command: command.trim(), copy: chosen.map(({ path }) => path) };
  await settings.update(
    'setup',
    { ...settings.inspect<object>('setup')?.globalValue, [cwd]: own },
    vscode.ConfigurationTarget.Global,
  );
  vscode.window.setStatusBarMessage('Saved for this folder, in the setting parley.rescue.setup.', 5000);
}
