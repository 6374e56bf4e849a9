import * as vscode from 'vscode';

/** After a save, `isDirty` is false even if a key was pressed during it. The document's tab knows better. */
export function isUnsaved({ isDirty, uri }: vscode.TextDocument): boolean {
  const isItsTab = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && String(input.uri) === String(uri);
  return isDirty || vscode.window.tabGroups.all.some(({ tabs }) => tabs.some((tab) => tab.isDirty && isItsTab(tab)));
}
