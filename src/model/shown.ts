// A view gets a bounded part of each tool's output. The whole stays with the host and opens in an editor.
import { LIMITS } from './limits.ts';
import type { Content, Entry, ToolEntry } from './thread.ts';

export function isOversize(entry: Entry | undefined): entry is ToolEntry {
  if (entry?.kind !== 'tool' || entry.tool === 'switch_mode') return false;
  return entry.content.reduce((sum, item) => sum + textOf(item).length, entry.text.length) > LIMITS.shownOutput;
}

/** Keeps the start of a result and the end of a terminal, which is where the news is. */
export function shown(entry: Entry): Entry {
  if (!isOversize(entry)) return entry;
  let room: number = LIMITS.shownOutput;
  const content = entry.content.flatMap((item): Content[] => {
    if (!('text' in item)) return [item];
    const text = item.text.slice(0, room);
    room -= text.length;
    return text ? [{ ...item, text }] : [];
  });
  return { ...entry, content, text: entry.text.slice(-LIMITS.shownOutput), cut: true };
}

function textOf(content: Content): string {
  return 'text' in content ? content.text : '';
}
