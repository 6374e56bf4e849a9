// Files in a snapshot, as a read-only file system. The editor decodes them as it would the file on disk.
import * as vscode from 'vscode';
import type { Tree } from '../../snapshots/snapshot.ts';

export const SCHEME = 'parley-checkpoint';

interface Address {
  folder: string;
  tree: Tree;
  path: string;
}

/** `file` is how the editor knows it. Under another name, a diff would show it as renamed. */
export function storedUri(file: vscode.Uri, address: Address): vscode.Uri {
  return file.with({ scheme: SCHEME, query: JSON.stringify(address) });
}

export function storedFiles(storage: string): vscode.FileSystemProvider {
  const readFile = async (uri: vscode.Uri): Promise<Uint8Array> => {
    const { folder, tree, path } = JSON.parse(uri.query) as Address;
    const [stores, trees] = await Promise.all([import('../../snapshots/store.ts'), import('../../snapshots/trees.ts')]);
    const bytes =
      /^[0-9a-f]+$/.test(tree) && (await trees.readFile(await stores.openStore(storage, folder, tree), tree, path));
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  };
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  return {
    readFile,
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => new vscode.Disposable(() => {}),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
}
