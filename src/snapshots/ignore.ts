// Which files a snapshot leaves out. Each repository in the folder is asked about its own files.
import { existsSync } from 'node:fs';
import { lstat, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { digest, ifPresent } from './disk.ts';
import { obstacleAbove } from './files.ts';
import { terminated } from './git.ts';
import { findRepository, type Repository, userGit } from './repository.ts';
import { isGitDirectory, type LeftOut, lineage, MAX_FILE_BYTES, relativeTo } from './snapshot.ts';
import type { Store } from './store.ts';

export class IgnoreRules {
  private readonly store: Store;
  private readonly dir: string;
  /** By path below `dir`; the folder's own repository is at the empty path. */
  readonly repositories = new Map<string, Repository>();
  private globalFile = '';

  private constructor(store: Store, dir: string) {
    this.store = store;
    this.dir = dir;
  }

  static async of(store: Store, dir: string, nested: string[]): Promise<IgnoreRules> {
    const rules = new IgnoreRules(store, dir);
    const [own, configured] = await Promise.all([
      findRepository(dir),
      userGit(dir).text(['config', '--type=path', 'core.excludesFile'], { allowExit: 1 }),
      ...nested.map((path) => rules.noteRepository(path)),
    ]);
    const standard = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
    rules.globalFile = resolve(own?.root ?? dir, configured || standard);
    // A folder that an outer repository ignores, as one for dotfiles does, is no part of that repository.
    const disowned = own?.prefix && (await userGit(dir).text(['check-ignore', dir], { allowExit: 1 }));
    if (own && !disowned) rules.repositories.set('', own);
    return rules;
  }

  get head(): string | null {
    return this.repositories.get('')?.head ?? null;
  }

  get nested(): string[] {
    return [...this.repositories.keys()].filter(Boolean).sort();
  }

  async noteRepository(path: string): Promise<void> {
    if (this.repositories.has(path) || !existsSync(join(this.dir, path, '.git'))) return;
    // One that git cannot read, such as a test's fixture, is a folder like any other.
    const repository = await findRepository(join(this.dir, path)).catch(() => null);
    if (repository?.prefix === '') this.repositories.set(path, repository);
  }

  /** Those of the paths that match a rule, tracked or not. */
  async matching(paths: string[]): Promise<Set<string>> {
    const byOwner = Map.groupBy(paths, (path) => this.ownerOf(path));
    const answers = await Promise.all(
      Array.from(byOwner, async ([owner, owned]) => {
        const prefix = owner && `${owner}/`;
        const env = this.repositories.has(owner) ? undefined : { GIT_DIR: this.store.dir, GIT_WORK_TREE: this.dir };
        // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
        const input = terminated(owned.map((path) => `./${path.slice(prefix.length)}`));
        const git = userGit(join(this.dir, owner));
        const ignored = await git.fields(['check-ignore', '--no-index', '-z', '--stdin'], { input, env, allowExit: 1 });
        return ignored.map((path) => prefix + path.slice(2));
      }),
    );
    return new Set(answers.flat());
  }

  async tracked(): Promise<string[]> {
    const lists = await Promise.all(
      Array.from(this.repositories.keys(), async (owner) => {
        const paths = await userGit(join(this.dir, owner)).fields(['ls-files', '-z']);
        return owner ? paths.map((path) => `${owner}/${path}`) : paths;
      }),
    );
    return lists.flat();
  }

  /** Changes whenever the list of tracked files may have. */
  trackedStamp(): Promise<string> {
    return stampOf(Array.from(this.repositories.values(), ({ index }) => index));
  }

  /** Changes with the given ignore files, and with those that lie outside the folder. */
  rulesStamp(inside: string[]): Promise<string> {
    const files = [this.globalFile, ...inside.map((path) => join(this.dir, path))];
    for (const { root, prefix, excludeFile } of this.repositories.values()) {
      const above = prefix ? ['', ...lineage(prefix)] : [];
      files.push(excludeFile, ...above.map((path) => join(root, path, '.gitignore')));
    }
    return stampOf(files);
  }

  private ownerOf(path: string): string {
    if (this.repositories.size <= Number(this.repositories.has(''))) return '';
    return lineage(path).find((above) => above !== path && this.repositories.has(above)) ?? '';
  }
}

async function stampOf(files: string[]): Promise<string> {
  const stamps = files.toSorted().map(async (file) => {
    const info = await stat(file).catch(() => null);
    return [file, info?.ino, info?.size, info?.ctimeMs];
  });
  return digest(JSON.stringify(await Promise.all(stamps)));
}

/** Null if a checkpoint would restore the file after a write to it. Resolve the links in `file` first. */
export async function whyNotRestorable(store: Store, file: string): Promise<LeftOut['reason'] | 'outside' | null> {
  const path = relativeTo(store.folder, resolve(store.folder, file));
  if (path === null || path.split('/').some(isGitDirectory)) return 'outside';
  if (await obstacleAbove(store.folder, path)) return 'outside';
  const info = await ifPresent(lstat(join(store.folder, path)));
  if (info?.isSymbolicLink()) return 'outside';
  if (info && !info.isFile()) return 'unreadable';
  if (info && info.size > MAX_FILE_BYTES) return 'large';
  const rules = await IgnoreRules.of(store, store.folder, lineage(path).slice(1));
  const ignored = (await rules.matching(lineage(path))).size > 0;
  return ignored && !(await rules.tracked()).includes(path) ? 'ignored' : null;
}
