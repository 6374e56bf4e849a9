// The only way a thread changes. The host, each view and the stored chat apply the same patches.
import type { Entry, Thread, ThreadMeta } from './thread.ts';

export type Patch =
  | { op: 'add'; entry: Entry }
  | { op: 'append'; at: number; text: string }
  | { op: 'set'; at: number; fields: Partial<Entry> }
  | { op: 'meta'; fields: Partial<ThreadMeta> }
  | { op: 'truncate'; length: number };

/** Entries and meta are replaced, never changed, so a patch that holds one stays as it was made. */
export function applyPatch(thread: Thread, patch: Patch): void {
  const { entries } = thread;
  if (patch.op === 'add') entries.push(patch.entry);
  else if (patch.op === 'meta') thread.meta = { ...thread.meta, ...patch.fields };
  else if (patch.op === 'truncate') entries.length = Math.min(entries.length, patch.length);
  else {
    // A replica that has not loaded this entry yet gets it whole later.
    const entry = entries[patch.at];
    if (entry) entries[patch.at] = patched(entry, patch);
  }
}

function patched(entry: Entry, patch: Extract<Patch, { at: number }>): Entry {
  if (patch.op === 'set') return { ...entry, ...patch.fields } as Entry;
  return 'text' in entry ? { ...entry, text: entry.text + patch.text } : entry;
}

/** Collects patches for a thread, folding each into an earlier one where the result is the same. */
export class PatchBatch {
  private patches: Patch[] = [];
  /** For an entry's index, the position of the last patch that touched it. */
  private readonly latest = new Map<number, number>();

  /** `length` is the number of entries that the thread has before the first patch. */
  constructor(private length: number) {}

  push(patch: Patch): void {
    if (patch.op === 'add') this.latest.set(this.length++, this.patches.length);
    else if (patch.op === 'truncate') {
      this.length = Math.min(this.length, patch.length);
      this.latest.clear();
    } else if (patch.op !== 'meta') {
      if (this.fold(patch)) return;
      this.latest.set(patch.at, this.patches.length);
    }
    this.patches.push(patch);
  }

  take(): Patch[] {
    const { patches } = this;
    this.patches = [];
    this.latest.clear();
    return patches;
  }

  private fold(patch: Extract<Patch, { at: number }>): boolean {
    const position = this.latest.get(patch.at) ?? -1;
    const earlier = this.patches[position];
    if (earlier?.op === 'add') this.patches[position] = { op: 'add', entry: patched(earlier.entry, patch) };
    else if (earlier?.op === 'append' && patch.op === 'append') {
      this.patches[position] = { ...earlier, text: earlier.text + patch.text };
    } else if (earlier?.op === 'set' && patch.op === 'set') {
      this.patches[position] = { ...earlier, fields: { ...earlier.fields, ...patch.fields } as Partial<Entry> };
    } else return false;
    return true;
  }
}
