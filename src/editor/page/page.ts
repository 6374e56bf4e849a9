import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import type { ViewMessage } from '../../model/messages.ts';

/** Loads the chat page into a webview and serves it the editor's theme and grammars. */
export function mountPage(webview: vscode.Webview, extensionUri: vscode.Uri): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = readFileSync(vscode.Uri.joinPath(extensionUri, 'media', 'chat.html').fsPath, 'utf8')
    .replaceAll('{{nonce}}', randomUUID())
    .replaceAll('{{source}}', webview.cspSource)
    .replaceAll('{{dist}}', webview.asWebviewUri(dist).toString());

  return webview.onDidReceiveMessage(async (message: ViewMessage) => {
    if (message.type === 'needTheme') {
      const { themeRules } = await import('./syntax.ts');
      await webview.postMessage({ type: 'theme', id: message.id, rules: await themeRules(message.id) });
    } else if (message.type === 'needGrammars') {
      const { grammarsFor } = await import('./syntax.ts');
      const { language } = message;
      await webview.postMessage({ type: 'grammars', language, grammars: await grammarsFor(language) });
    }
  });
}
