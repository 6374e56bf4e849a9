// The user's repository, for reading only.
import { join, resolve } from 'node:path';
import { Inapplicable, messageOf } from '../model/failure.ts';
import { Git, GitError, type GitOptions } from './git.ts';

export interface Repository {
  root: string;
  /** The folder's path below the root, ending in a slash unless it is empty. */
  prefix: string;
  /** Null before the first commit. */
  head: string | null;
  objectFormat: string;
  objects: string;
  index: string;
  excludeFile: string;
  text(args: string[], options?: GitOptions): Promise<string>;
  fields(args: string[], options?: GitOptions): Promise<string[]>;
}

const NO_REPOSITORY = /not a git repo|work tree|gitfile|cannot use bare/;
const DISTRUSTED = /safe\.directory/;

/** Git with the user's own config, less all that could write, fetch or start a program. */
export function userGit(folder: string, config: Record<string, string> = {}): Git {
  return new Git(
    folder,
    { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_NO_REPLACE_OBJECTS: '1' },
    // An empty fsmonitor is off in every version; older ones would run "false" as a program.
    { 'core.fsmonitor': '', 'core.hooksPath': '/dev/null', 'log.showSignature': 'false', ...config },
  );
}

/** Even a command that only reads may pass a file through its filter, to see whether it has changed. */
async function withoutFilters(folder: string): Promise<Git> {
  const keys = await userGit(folder).fields(['config', '-z', '--name-only', '--get-regexp', '^filter\\.'], {
    allowExit: 1,
  });
  return userGit(folder, Object.fromEntries(keys.map((key) => [key, ''])));
}

export async function findRepository(folder: string): Promise<Repository | null> {
  const facts = ['--show-toplevel', '--show-prefix', '--show-object-format', '--git-common-dir', '--git-dir'];
  let answer: string;
  try {
    answer = await userGit(folder).text(['rev-parse', ...facts, '--verify', '--quiet', 'HEAD'], { allowExit: 1 });
  } catch (error) {
    if (error instanceof GitError && (NO_REPOSITORY.test(error.message) || DISTRUSTED.test(error.message))) return null;
    throw error;
  }
  const [root = '', prefix = '', objectFormat = '', common = '', own = '', head = null] = answer.split('\n');
  let git: Promise<Git> | undefined;
  const ready = (): Promise<Git> => (git ??= withoutFilters(folder));
  return {
    root: resolve(root),
    prefix,
    head,
    objectFormat,
    objects: resolve(folder, common, 'objects'),
    index: resolve(folder, own, 'index'),
    excludeFile: join(resolve(folder, common), 'info', 'exclude'),
    text: async (args, options) => (await ready()).text(args, options),
    fields: async (args, options) => (await ready()).fields(args, options),
  };
}

/** Says why, if there is none. */
export async function requireRepository(folder: string): Promise<Repository> {
  const repository = await findRepository(folder);
  if (repository) return repository;
  const complaint = await userGit(folder).text(['rev-parse', '--git-dir']).catch(messageOf);
  throw new Inapplicable(
    DISTRUSTED.test(complaint)
      ? `Git does not trust the repository of ${folder}, which is someone else’s. Add it to git’s safe.directory.`
      : `${folder} is not in a git repository, so there is no change to review.`,
  );
}
