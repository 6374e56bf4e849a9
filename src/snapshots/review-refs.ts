// Names in the user's repository: branches, commits, and the base that a branch came from.
import type { Repository } from './repository.ts';

export interface Branch {
  name: string;
  remote: boolean;
  current: boolean;
  subject: string;
  /** Such as "3 days ago". */
  age: string;
}

export interface Commit {
  id: string;
  subject: string;
  author: string;
  age: string;
}

const USUAL_BASES = ['main', 'master', 'develop', 'trunk'];

/** The commit that a name stands for, if any. */
export async function commitOf(repository: Repository, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  const id = await repository.text(args, { allowExit: 1 }).catch(() => '');
  return /^[0-9a-f]+$/.test(id) ? id : undefined;
}

export async function mergeBase(repository: Repository, a: string, b: string): Promise<string | undefined> {
  return (await repository.text(['merge-base', a, b], { allowExit: 1 })) || undefined;
}

export async function currentBranch(repository: Repository): Promise<string | undefined> {
  return (await repository.text(['branch', '--no-color', '--show-current'])) || undefined;
}

/** Newest first. */
export async function listBranches(repository: Repository): Promise<Branch[]> {
  const format = ['%(symref)', '%(refname)', '%(HEAD)', '%(subject)', '%(committerdate:relative)'].join('%00');
  const text = await repository.text([
    'for-each-ref',
    '--sort=-committerdate',
    `--format=${format}`,
    'refs/heads',
    'refs/remotes',
  ]);
  return text.split('\n').flatMap((row) => {
    const [symref, ref, head, subject = '', age = ''] = row.split('\0');
    if (symref || !ref) return [];
    return [
      {
        name: ref.replace(/^refs\/\w+\//, ''),
        remote: ref.startsWith('refs/remotes/'),
        current: head === '*',
        subject,
        age,
      },
    ];
  });
}

export async function listCommits(repository: Repository, limit: number): Promise<Commit[]> {
  if (!repository.head) return [];
  const rows = await repository.fields([
    'log',
    '-z',
    '--encoding=UTF-8',
    `--max-count=${limit}`,
    '--format=%H%n%an%n%ar%n%s',
    'HEAD',
    '--',
  ]);
  return rows.map((row) => {
    const [id = '', author = '', age = '', subject = ''] = row.split('\n');
    return { id, author, age, subject };
  });
}

/**
 * Of the remotes' default branches and the usual trunk names, the one that `branch` left most recently.
 * A trunk has no base but its own remote counterpart, which gives the commits that are not pushed.
 */
export async function detectBase(repository: Repository, branch: string): Promise<string | undefined> {
  const patterns = ['HEAD', ...USUAL_BASES].flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]);
  const rows = await repository.text([
    'for-each-ref',
    '--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)',
    ...patterns,
  ]);
  const known = [...new Set(rows.split('\n').filter(Boolean))].map((ref) => ({
    ref,
    name: ref.replace(/^refs\/\w+\//, ''),
    bare: ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, ''),
  }));
  const own = branch === 'HEAD' ? ((await currentBranch(repository)) ?? branch) : branch;
  const isTrunk = own !== 'develop' && known.some(({ name }) => name === own);
  const candidates = known.filter(({ name, bare }) => name !== own && (!isTrunk || bare === own));
  const tip = await commitOf(repository, branch);
  if (!tip) return undefined;
  const measured = await Promise.all(
    candidates.map(async ({ ref, name }) => ({
      name,
      ahead: Number(await repository.text(['rev-list', '--count', `${ref}..${tip}`, '--'])),
      related: await mergeBase(repository, ref, tip),
    })),
  );
  // A base that already holds the whole branch leaves nothing to review, so it comes last.
  const distance = ({ ahead }: { ahead: number }): number => ahead || Number.MAX_SAFE_INTEGER;
  return measured.filter(({ related }) => related).sort((a, b) => distance(a) - distance(b))[0]?.name;
}
