import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';

const WITH_LINE = /^(.*?)(?::(\d+)(?:[:-]\d+)*|#L?(\d+)\S*)?$/s;

/** Follows a link that an agent wrote. Only web addresses and files lead anywhere. */
export async function openLink(href: string, roots: string[]): Promise<void> {
  if (/^(https?|mailto):/i.test(href)) {
    await vscode.env.openExternal(vscode.Uri.parse(href));
    return;
  }
  const [, target = href, colonLine, hashLine] = WITH_LINE.exec(href) ?? [];
  const line = Number(colonLine ?? hashLine) || undefined;
  const spellings = /^file:/i.test(target)
    ? [vscode.Uri.parse(target).fsPath]
    : [target, vscode.Uri.parse(`x:${target}`).path];
  await openLocation(spellings, line, roots);
}

/** Opens the first of `spellings` that exists in one of `roots`, or by itself if it is absolute. */
export async function openLocation(
  spellings: string[],
  line: number | undefined,
  roots: string[],
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  // Merely looking at a network path sends the user's Windows credentials to its host.
  const local = spellings.filter((file) => !/^[\\/]{2}/.test(file) || roots.some((root) => file.startsWith(root)));
  for (const file of local.flatMap((spelling) => roots.map((root) => path.resolve(root, spelling)))) {
    const stat = await fs.stat(file).catch(() => undefined);
    if (!stat) continue;
    const uri = vscode.Uri.file(file);
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    if (stat.isDirectory()) await vscode.commands.executeCommand('revealInExplorer', uri);
    else await vscode.commands.executeCommand('vscode.open', uri, { selection, ...options });
    return;
  }
  throw new Error(`There is no file ${spellings[0]}.`);
}
