const vscode = require('vscode');

exports.activate = async () => {
  // As text: in a new browser profile, a preview and the chat race to install one service worker, and one can stay blank.
  await vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'README.md'));
  await vscode.commands.executeCommand('parley.openChat');
};
