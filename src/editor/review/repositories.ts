// Which folder a review command is about.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../agents/paths.ts';
import { currentFolders, workspaceFolders } from '../folders.ts';
import { inLabel } from '../plain-text.ts';
import { answered } from './pickers.ts';

/** The little of the built-in Git extension's API that is used here. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { repositories: { rootUri: vscode.Uri; state: Record<string, unknown> }[] };
}

const CHANGE_LISTS = ['indexChanges', 'workingTreeChanges', 'untrackedChanges', 'mergeChanges'];

/** The folders that can be reviewed: each repository, cut down to the part of it that is open. */
function candidates(): { folder: string; root: string; changed: boolean }[] {
  const extension = vscode.extensions.getExtension<GitExtension>('vscode.git');
  const repositories = extension?.isActive && extension.exports.enabled ? extension.exports.getAPI(1).repositories : [];
  const open = workspaceFolders();
  return repositories.flatMap(({ rootUri: { fsPath: root }, state }) => {
    const changed = CHANGE_LISTS.some((list) => Array.isArray(state[list]) && state[list].length > 0);
    const folders = open.some((folder) => isInside(folder, root))
      ? [root]
      : open.filter((folder) => isInside(root, folder));
    return folders.map((folder) => ({ folder, root, changed }));
  });
}

/** What a Source Control menu passes: a repository, or one of its groups of files. */
export function sourceControlPath(argument: unknown): string | undefined {
  if (typeof argument !== 'object' || argument === null) return undefined;
  const { rootUri, resourceStates } = argument as Partial<vscode.SourceControl & vscode.SourceControlResourceGroup>;
  return resourceStates ? (resourceStates[0]?.resourceUri.fsPath ?? '') : rootUri?.fsPath;
}

/** With `uncommitted`, a repository that has changes comes before one that has none. Asks only if nothing decides it. */
export async function chooseFolder(clicked: string | undefined, uncommitted: boolean): Promise<string> {
  const all = candidates().sort((a, b) => b.root.length - a.root.length);
  const changed = uncommitted && !clicked ? all.filter((candidate) => candidate.changed) : [];
  const clickedRoot = clicked && all.find(({ root }) => isInside(root, clicked))?.root;
  const eligible = clickedRoot ? all.filter(({ root }) => root === clickedRoot) : changed.length > 0 ? changed : all;
  if (eligible.length <= 1) return eligible[0]?.folder ?? currentFolders().cwd;

  const active = vscode.window.activeTextEditor?.document.uri.fsPath;
  const nearest = active && eligible.find(({ folder }) => isInside(folder, active));
  if (nearest) return nearest.folder;
  const rows = eligible.map(({ folder }) => ({
    folder,
    label: inLabel(basename(folder)),
    description: inLabel(folder),
  }));
  return (
    await answered(vscode.window.showQuickPick(rows, { title: 'Review', placeHolder: 'The repository to review' }))
  ).folder;
}
