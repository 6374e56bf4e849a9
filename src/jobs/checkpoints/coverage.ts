// What checkpoints cover, and how the user learns of what they do not.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside, resolveLinks } from '../../agents/paths.ts';
import { whyNotRestorable } from '../../snapshots/ignore.ts';
import { type LeftOut, leftOutReason, type Snapshot } from '../../snapshots/snapshot.ts';
import { openStore, type Store } from '../../snapshots/store.ts';
import type { Span } from './span.ts';

const REASONS: Record<LeftOut['reason'], string> = {
  ignored: 'is ignored by git',
  large: 'is over 20 MB',
  unreadable: 'cannot be read',
};

export async function storeOf(storage: string, folder: string): Promise<Store> {
  if (isInside(folder, await resolveLinks(homedir()))) {
    throw new Error('Parley does not copy your whole home folder. Open a project’s folder instead.');
  }
  return openStore(storage, folder);
}

/** The folders to take checkpoints of. One that another's checkpoint already covers would be listed twice. */
export async function foldersOf(storage: string, roots: string[]): Promise<string[]> {
  const all = [...new Set(await Promise.all(roots.map((root) => resolveLinks(root))))];
  const covers = async (outer: string, inner: string): Promise<boolean> =>
    outer !== inner &&
    isInside(outer, inner) &&
    !(await whyNotRestorable(await storeOf(storage, outer), join(inner, 'any')));
  const folders: string[] = [];
  for (const folder of all) {
    const covered = await Promise.all(all.map((outer) => covers(outer, folder).catch(() => false)));
    if (!covered.includes(true)) folders.push(folder);
  }
  return folders;
}

export function overlap(folder: string, other: string): boolean {
  return isInside(folder, other) || isInside(other, folder);
}

/** A line for each file that an edit tool named and that the checkpoints do not hold. */
export function leftOutIn({ named, before }: Span, after: Snapshot): string[] {
  return [...named].flatMap((path) => {
    const reason = leftOutReason(before, path) ?? leftOutReason(after, path);
    return reason ? [`${path} ${REASONS[reason]}.`] : [];
  });
}
