// Sorts the paths that differ from a store's index into those to add, to remove and to leave out.
import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { withoutDrafts } from './drafts.ts';
import type { IgnoreRules } from './ignore.ts';
import { isGitDirectory, type LeftOut, lineage, MAX_FILE_BYTES } from './snapshot.ts';
import type { Store } from './store.ts';

const MAX_NEW_FILES = 500_000;
const MAX_NEW_BYTES = 4 * 1024 ** 3;

export class Survey {
  /** Each file to add, with its permission bits, or null for a link. */
  readonly files = new Map<string, number | null>();
  /** The size of each that is no link. */
  readonly sizes = new Map<string, number>();
  leftOut: LeftOut[] = [];
  /** Their size in all. */
  bytes = 0;
  private readonly store: Store;
  private readonly dir: string;
  private readonly rules: IgnoreRules;

  constructor(store: Store, dir: string, rules: IgnoreRules) {
    this.store = store;
    this.dir = dir;
    this.rules = rules;
  }

  /** Walks new paths a level at a time. Git's own walk would stop at a nested repository. */
  async walk(paths: string[], exempt: ReadonlySet<string> = new Set()): Promise<void> {
    for (let level = paths; level.length > 0;) {
      level = await withoutDrafts(this.dir, level);
      const ignored = await this.rules.matching(level.filter((path) => !exempt.has(path)));
      for (const path of ignored) this.leftOut.push({ path, reason: 'ignored' });
      const folders = await this.take(level.filter((path) => !ignored.has(path)));
      level = [];
      for (const folder of folders) for (const path of await this.list(folder)) level.push(path);
    }
  }

  get ignored(): string[] {
    return this.leftOut.filter(({ reason }) => reason === 'ignored').map(({ path }) => path);
  }

  /** Goes back for these files, where the walk passed them or their folders by as ignored. */
  async admit(files: string[]): Promise<void> {
    const exempt = new Set(files.flatMap(lineage));
    const passed = new Set(this.ignored.filter((path) => exempt.has(path)));
    this.leftOut = this.leftOut.filter(({ path }) => !passed.has(path));
    await this.walk([...passed], exempt);
  }

  /** Leaves out a file that has come to be ignored. */
  drop(path: string): void {
    this.files.delete(path);
    this.sizes.delete(path);
    this.leftOut.push({ path, reason: 'ignored' });
  }

  /** Takes the files among the paths, whatever the rules say, and returns the folders. */
  async take(paths: string[]): Promise<string[]> {
    const folders: string[] = [];
    for (const [index, path] of paths.entries()) {
      // Synchronous calls are several times quicker here, so pause now and then instead.
      if (index % 256 === 255) await setImmediate();
      const info = this.attempt(path, (file) => lstatSync(file));
      if (info?.isDirectory()) folders.push(path);
      else if (info) this.takeFile(path, info);
    }
    return folders;
  }

  private takeFile(path: string, info: Stats): void {
    if (!info.isSymbolicLink()) {
      if (!info.isFile()) return void this.leftOut.push({ path, reason: 'unreadable' });
      if (info.size > MAX_FILE_BYTES) return void this.leftOut.push({ path, reason: 'large' });
      if (this.attempt(path, (file) => accessSync(file, constants.R_OK)) === null) return;
      this.sizes.set(path, info.size);
    }
    this.files.set(path, info.isSymbolicLink() ? null : info.mode & 0o7777);
    this.bytes += info.size;
    if (this.files.size > MAX_NEW_FILES || this.bytes > MAX_NEW_BYTES) {
      throw new Error(`${this.dir} has over 500,000 files or 4 GB that are not ignored. List some in a .gitignore.`);
    }
  }

  private async list(folder: string): Promise<string[]> {
    // The store may lie inside the folder, when that is the home directory.
    if (join(this.dir, folder) === dirname(this.store.dir)) {
      this.leftOut.push({ path: folder, reason: 'ignored' });
      return [];
    }
    const names = this.attempt(folder, (file) => readdirSync(file)) ?? [];
    if (names.includes('.git')) await this.rules.noteRepository(folder);
    return names.filter((name) => !isGitDirectory(name)).map((name) => `${folder}/${name}`);
  }

  private attempt<T>(path: string, look: (file: string) => T): T | null {
    try {
      return look(`${this.dir}/${path}`);
    } catch (error) {
      const gone = ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
      // A name that is not UTF-8 has lost bytes on its way here, and only seems to be gone.
      if (!gone || path.includes('\uFFFD')) this.leftOut.push({ path, reason: 'unreadable' });
      return null;
    }
  }
}
