// A view gets a bounded part of each tool's output. The whole stays with the host and opens in an editor.
import { LIMITS } from './limits.ts';
import type { Content, Entry, ToolEntry } from './thread.ts';

export function isOversize(entry: Entry | undefined): entry is ToolEntry {
  return entry?.kind === 'tool' && (hasLongOutput(entry) || entry.content.some(isLongDiff));
}

/** Keeps the start of a result and the end of a terminal, which is where the news is. */
export function shown(entry: Entry): Entry {
  if (!isOversize(entry)) return entry;
  const items = entry.content.map((item) =>
    isLongDiff(item) ? { ...item, oldText: '', newText: '', cut: true } : item,
  );
  if (!hasLongOutput(entry)) return { ...entry, content: items };
  let room: number = LIMITS.shownOutput;
  const content = items.flatMap((item): Content[] => {
    if (!('text' in item)) return [item];
    const text = item.text.slice(0, room);
    room -= text.length;
    return text ? [{ ...item, text }] : [];
  });
  return { ...entry, content, text: entry.text.slice(-LIMITS.shownOutput), cut: true };
}

function hasLongOutput({ tool, content, text }: ToolEntry): boolean {
  const length = content.reduce((sum, item) => sum + textOf(item).length, text.length);
  return tool !== 'switch_mode' && length > LIMITS.shownOutput;
}

function isLongDiff(item: Content): boolean {
  return item.type === 'diff' && (item.oldText?.length ?? 0) + item.newText.length > LIMITS.shownDiff;
}

function textOf(content: Content): string {
  return 'text' in content ? content.text : '';
}
