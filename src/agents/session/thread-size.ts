import type { Failure } from '../../model/failure.ts';
import type { Patch } from '../../model/patch.ts';
import type { Thread } from '../../model/thread.ts';

const MAX_ENTRIES = 100_000;
const MAX_CHARACTERS = 256 * 1024 * 1024;
/** What a value costs beside its text. */
const OVERHEAD = 16;

export const FULL: Failure = {
  cause: 'refused',
  title: 'This chat is full: it holds 100,000 entries or 256 MiB.',
  advice: 'All of it is kept. Go on in a new chat.',
  remedies: [],
};

/** Keeps count of how much a thread holds, so that an agent that never ends cannot use up the editor's memory. */
export class ThreadSize {
  private readonly sizes: number[];
  private total: number;

  constructor(private readonly thread: Thread) {
    this.sizes = thread.entries.map(sizeOf);
    this.total = sum(this.sizes);
  }

  get isFull(): boolean {
    return this.sizes.length >= MAX_ENTRIES || this.total >= MAX_CHARACTERS;
  }

  /** Call it once the patch has been applied. */
  note(patch: Patch): void {
    if (patch.op === 'truncate') this.total -= sum(this.sizes.splice(patch.length));
    else if (patch.op !== 'meta') {
      const at = patch.op === 'add' ? this.sizes.length : patch.at;
      const before = this.sizes[at] ?? 0;
      const size = patch.op === 'append' ? before + patch.text.length : sizeOf(this.thread.entries[at]);
      this.total += size - before;
      this.sizes[at] = size;
    }
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return OVERHEAD + value.length;
  return OVERHEAD + (value && typeof value === 'object' ? sum(Object.values(value).map(sizeOf)) : 0);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
