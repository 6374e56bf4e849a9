import { receive } from '../host.ts';
import { loadEarlier, loadedFrom, thread } from '../replica.ts';

let otherPrompts: string[] = [];
receive('snapshot', (snapshot) => (otherPrompts = snapshot.otherPrompts));

/** The prompt before (-1) or after (1) `current`: this chat's, then the other chats'. Past the newest comes the empty draft. */
export function stepHistory(current: string, step: -1 | 1): string | undefined {
  const newestFirst = thread.entries.flatMap((entry) => (entry.kind === 'user' ? entry.text : [])).reverse();
  const prompts = [...new Set(['', ...newestFirst, ...(loadedFrom.value === 0 ? otherPrompts : [])])];
  const position = prompts.indexOf(current);
  // A draft that is not from the history is never replaced.
  if (position < 0) return undefined;
  if (position >= prompts.length - 2) loadEarlier();
  return prompts[position - step];
}
