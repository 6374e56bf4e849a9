// Whether a finding's suggestion is in the code follows from the text, so Undo and Redo need no bookkeeping.
import { linesOf } from './lines.ts';
import type { Finding } from './report.ts';
import type { Tracked } from './tracking.ts';

/** The state of a finding whose code is now at `place` in `lines`. */
export function stateIn(lines: string[], place: Tracked, { state, suggestion }: Finding): Finding['state'] {
  if (suggestion === undefined || (state !== 'open' && state !== 'applied')) return state;
  if (isPresent(lines, place, linesOf(suggestion))) return 'applied';
  return place.intact ? 'open' : state;
}

function isPresent(lines: string[], { line, endLine, intact }: Tracked, wanted: string[]): boolean {
  // Around code that has not changed, a suggestion can only be present if it added to that code.
  if (intact && wanted.length <= endLine - line + 1) return false;
  const [first, last] = intact ? [endLine - wanted.length, line - 1] : [line - wanted.length, endLine - 1];
  for (let start = Math.max(0, first); start <= last; start++) {
    if (wanted.every((text, offset) => lines[start + offset] === text)) return true;
  }
  return false;
}
