import type { Diff } from './thread.ts';

/**
 * Both sides of a file for an edit that has not happened yet. Agents send fragments, and call an overwritten file
 * new; `current` puts that right. Fragments that cannot be placed are shown as they came.
 */
export function wholeDiff(diffs: Diff[], current: string | undefined): { before: string; after: string } {
  const before = current === undefined ? undefined : withLf(current);
  let after = before;
  for (const { oldText, newText } of diffs) {
    const old = withLf(oldText ?? '');
    const at = after?.indexOf(old) ?? -1;
    if (!old) after = withLf(newText);
    else if (after === undefined || at < 0 || after.includes(old, at + 1)) return fragments(diffs);
    else after = after.slice(0, at) + withLf(newText) + after.slice(at + old.length);
  }
  return { before: before ?? '', after: after ?? '' };
}

export function fragments(diffs: Diff[]): { before: string; after: string } {
  const side = (texts: string[]): string => texts.join('\n⋯\n');
  return { before: side(diffs.map(({ oldText }) => oldText ?? '')), after: side(diffs.map(({ newText }) => newText)) };
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}
