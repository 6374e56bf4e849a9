import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import type { HostMessage, ViewMessage } from '../../model/messages.ts';

/** Loads the chat page into a webview and serves it the theme's colours for code. */
export function mountPage(webview: vscode.Webview, extensionUri: vscode.Uri): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = readFileSync(vscode.Uri.joinPath(extensionUri, 'media', 'chat.html').fsPath, 'utf8')
    .replaceAll('{{nonce}}', randomUUID())
    .replaceAll('{{source}}', webview.cspSource)
    .replaceAll('{{dist}}', webview.asWebviewUri(dist).toString());

  return webview.onDidReceiveMessage(async (message: ViewMessage) => {
    if (message.type !== 'needPalette') return;
    const { themePalette } = await import('./theme.ts');
    const reply: HostMessage = { type: 'palette', theme: message.theme, palette: await themePalette(message) };
    await webview.postMessage(reply);
  });
}
