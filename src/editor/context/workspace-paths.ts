// The files and folders that `@` offers, listed once and again when some have come or gone.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { nameStart, PathIndex, withFolders } from '../../model/context/path-index.ts';
import { messageOf } from '../../model/failure.ts';
import { visibleFiles } from '../../snapshots/visible-files.ts';
import type { Parley } from '../parley.ts';

/** How long a search waits for a new list before it answers from the old one. */
const PATIENCE_MS = 150;

export interface FoundPath {
  file: string;
  /** From its workspace folder, whose name comes first if there are several. A folder ends in `/`. */
  shown: string;
}

interface Listing {
  index: PathIndex;
  top: string[];
  roots: { prefix: string; folder: string }[];
}

export class WorkspacePaths {
  private listing?: Listing;
  private listingAgain?: Promise<void>;
  private stale = true;
  private listsQuickly = true;

  constructor(private readonly parley: Pick<Parley, 'context' | 'log'>) {
    const outdate = (): void => void (this.stale = true);
    const cameOrWent = (uri: vscode.Uri): void => {
      if (!uri.path.includes('/.git/')) outdate();
    };
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    watcher.onDidCreate(cameOrWent);
    watcher.onDidDelete(cameOrWent);
    watcher.onDidChange((uri) => uri.path.endsWith('/.gitignore') && outdate());
    parley.context.subscriptions.push(
      watcher,
      vscode.workspace.onDidChangeWorkspaceFolders(outdate),
      vscode.workspace.onDidChangeConfiguration(
        (change) => ['files.exclude', 'search.exclude'].some((name) => change.affectsConfiguration(name)) && outdate(),
      ),
    );
  }

  /** Settles once the list is up to date. */
  refresh(): Promise<void> {
    if (this.stale) this.listingAgain ??= this.list().finally(() => (this.listingAgain = undefined));
    return this.listingAgain ?? Promise.resolve();
  }

  /** Settles once there is a list to search, which is the old one if the new one takes long. */
  async ready(): Promise<void> {
    const refreshed = this.refresh();
    if (!this.listing) await refreshed;
    else if (this.listingAgain && this.listsQuickly) await Promise.race([refreshed, delay(PATIENCE_MS)]);
  }

  /** With no query, what lies at the top of the workspace. */
  search(query: string, limit: number): FoundPath[] {
    if (!this.listing) return [];
    const { index, top, roots } = this.listing;
    return (query ? index.search(query, limit) : top.slice(0, limit)).flatMap((shown) => {
      const root = roots.find(({ prefix }) => shown.startsWith(prefix));
      return root ? { shown, file: path.resolve(root.folder, `./${shown.slice(root.prefix.length)}`) } : [];
    });
  }

  private async list(): Promise<void> {
    this.stale = false;
    const start = performance.now();
    const { context, log } = this.parley;
    const roots = rootsOf(vscode.workspace.workspaceFolders ?? []);
    const lists = roots.map(async ({ prefix, folder }) => {
      const files = await visibleFiles(context.globalStorageUri.fsPath, folder, excludedIn(folder)).catch(
        (error: unknown) => {
          log.error(`The files of ${folder} could not be listed: ${messageOf(error)}`);
          return [];
        },
      );
      return files.map((file) => prefix + file);
    });
    const paths = withFolders((await Promise.all(lists)).flat());
    this.listing = { roots, index: new PathIndex(paths), top: paths.filter((one) => nameStart(one) === 0) };
    this.listsQuickly = performance.now() - start < PATIENCE_MS;
  }
}

function rootsOf(folders: readonly vscode.WorkspaceFolder[]): Listing['roots'] {
  return folders.map(({ name, uri, index }) => {
    const namesakes = folders.slice(0, index).filter((other) => other.name === name).length;
    const prefix = `${name.replaceAll('/', ' ')}${namesakes > 0 ? ` (${namesakes + 1})` : ''}/`;
    return { prefix: folders.length > 1 ? prefix : '', folder: uri.fsPath };
  });
}

/** What the editor hides from the explorer and from search, as gitignore patterns. */
function excludedIn(folder: string): string[] {
  const settings = vscode.workspace.getConfiguration(undefined, vscode.Uri.file(folder));
  const globs = { ...settings.get<object>('files.exclude'), ...settings.get<object>('search.exclude') };
  return Object.entries(globs)
    .flatMap(([glob, hidden]) => (hidden === true ? withoutBraces(glob) : []))
    .map((glob) => (glob.startsWith('**/') ? glob : `/${glob}`));
}

function withoutBraces(glob: string): string[] {
  const [whole, choices] = /\{([^{}]*)\}/.exec(glob) ?? [];
  if (!whole || choices === undefined) return [glob];
  return choices.split(',').flatMap((choice) => withoutBraces(glob.replace(whole, () => choice)));
}
