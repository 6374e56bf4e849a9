// What a session and its thread say about changes. Light enough to load at activation.
import type { Session } from '../../agents/session/session.ts';
import type { Entry, Thread } from '../../model/thread.ts';

export function worksInUserTree({ setup }: Session): boolean {
  return !setup.lock && !setup.origin;
}

/** The change sets that a thread lists, oldest first. */
export function changeSetsIn({ entries }: Thread): { at: number; id: string; undone: boolean }[] {
  return entries.flatMap((entry, at) =>
    entry.kind === 'changes'
      ? [{ at, id: entry.changeSetId, undone: entry.files.every(({ state }) => state === 'undone') }]
      : [],
  );
}

/** The files that an edit tool wrote, or is about to. */
export function editedBy(entry: Entry | undefined): string[] {
  if (entry?.kind !== 'tool' || !['edit', 'delete', 'move'].includes(entry.tool)) return [];
  if (!['running', 'completed'].includes(entry.status)) return [];
  const diffs = entry.content.filter((content) => content.type === 'diff');
  return [...entry.locations, ...diffs].map(({ path }) => path);
}
