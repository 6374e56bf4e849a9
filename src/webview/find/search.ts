import { literalPattern } from '../../model/format.ts';
import { thread } from '../replica.ts';
import { entryText } from './entry-text.ts';

/** The `nth` occurrence in the entry at `at`. */
export interface Match {
  at: number;
  nth: number;
}

export const MAX_MATCHES = 20_000;
const SLICE_MS = 15;

/** Ignores case, and takes any white space for any other, since wrapped lines show as one. */
export function patternFor(query: string): RegExp {
  return new RegExp(literalPattern(query).replace(/\s+/g, '\\s+'), 'gi');
}

export function countMatches(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Searches the loaded entries, a slice of time at once so that typing goes on. Past the limit, keeps the newest. */
export async function search(pattern: RegExp, signal: AbortSignal): Promise<Match[]> {
  const matches: Match[] = [];
  let sliceStart = performance.now();
  for (let at = thread.entries.length - 1; at >= 0 && matches.length < MAX_MATCHES && !signal.aborted; at--) {
    const entry = thread.entries[at];
    const total = entry ? countMatches(entryText(entry), pattern) : 0;
    for (let nth = total - 1; nth >= 0 && matches.length < MAX_MATCHES; nth--) matches.push({ at, nth });
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    sliceStart = performance.now();
  }
  return matches.reverse();
}
