import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { extension } from './index.context.js';

describe('the manifest', () => {
  it('declares no command that is left unregistered', async () => {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((id) => !registered.includes(id)),
      [],
    );
  });
});
