// The names of a folder's files, less the ignored ones, without reading any of them.
import { join } from 'node:path';
import { findRepository } from './repository.ts';
import { openStore, temporaryFile, workingGit } from './store.ts';

const NOT_IGNORED = ['ls-files', '-z', '--others', '--exclude-standard'];
const TRACKED_THOUGH_IGNORED = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];

/** Nested repositories and submodules are included, each under its own rules. `hidden` are further gitignore patterns. */
export async function visibleFiles(storageDir: string, folder: string, hidden: string[] = []): Promise<string[]> {
  const store = await openStore(storageDir, folder);
  // With an empty index every file on disk is "other", so a deleted one does not show and a submodule does.
  const index = temporaryFile(store);

  async function list(prefix: string): Promise<string[]> {
    const dir = join(store.folder, prefix);
    const excludes = hidden.flatMap((pattern) => (prefix && !pattern.startsWith('**/') ? [] : `--exclude=${pattern}`));
    const args = [...NOT_IGNORED, ...excludes];
    const repository = await findRepository(dir);
    const [inRepository, forced] = await Promise.all([
      repository?.fields(args, { env: { GIT_INDEX_FILE: index } }) ?? [],
      repository?.fields(TRACKED_THOUGH_IGNORED) ?? [],
    ]);
    // A repository around the folder may ignore all of it, as one for a home folder's dotfiles does.
    const names = inRepository.length > 0 ? inRepository : await workingGit(store, dir, index).fields(args);
    const nested: string[][] = [];
    for (const name of names) if (name.endsWith('/')) nested.push(await list(prefix + name));
    const files = names.filter((name) => !name.endsWith('/')).concat(forced);
    return files.map((name) => prefix + name).concat(...nested);
  }
  return list('');
}
