import type { ToolFields } from './events.ts';
import type { Diff, Entry, ToolEntry, ToolStatus } from './thread.ts';

export function isActive(status: ToolStatus | undefined): boolean {
  return status === 'pending' || status === 'waiting' || status === 'running';
}

export function isUnfinished(entry: Entry | undefined): boolean {
  if (entry?.kind !== 'tool' && entry?.kind !== 'subagent' && entry?.kind !== 'compaction') return false;
  return isActive(entry.status);
}

export function diffsOf({ content }: Pick<ToolEntry, 'content'>): Diff[] {
  return content.filter((item) => item.type === 'diff');
}

export function proseOf({ content }: Pick<ToolEntry, 'content'>): string {
  return content.flatMap((item) => (item.type === 'text' || item.type === 'resource' ? item.text : [])).join('\n');
}

/** The part of an agent's update that applies to a call, given what Parley knows better. */
export function toolChanges(entry: ToolEntry, update: ToolFields): ToolFields {
  const changes = { ...update };
  const stillOpen = update.status === 'pending' || update.status === 'running';
  if (entry.status === 'waiting' && stillOpen) delete changes.status;
  const wasHeldBack =
    entry.status === 'rejected'
      ? update.status !== 'completed' || entry.tool === 'switch_mode'
      : entry.status === 'cancelled' && update.status === 'failed';
  if (wasHeldBack) delete changes.status;
  if (entry.background && update.background === false && entry.status === 'running') changes.status ??= 'completed';
  if (update.text === entry.text) delete changes.text;
  // Agents replace a diff with "rejected" or "done"; the user can still ask what the edit was.
  if (update.content && !update.content.some(({ type }) => type === 'diff')) {
    changes.content = [...diffsOf(entry), ...update.content];
  }
  return changes;
}
