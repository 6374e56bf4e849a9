import type { Session } from '../agents/session/session.ts';
import type { HostMessage } from '../model/messages.ts';
import { PatchBatch, type Patch } from '../model/patch.ts';
import { isOversize, shown } from '../model/shown.ts';
import type { Entry, ThreadMeta } from '../model/thread.ts';

const FRAME_MS = 50;
const FIRST_PAGE = 40;
const PAGE = 500;
/** The editor and the page each take in a message in one go, so megabytes of reply would stall them. */
const MESSAGE_CHARS = 512 * 1024;

/** Keeps one view's replica of a thread up to date, with one message a frame unless that would be huge. */
export class Feed {
  /** The user has scrolled up or selected text, so the view must get every entry, not only the last of a flood. */
  reading = false;
  private batch: PatchBatch;
  /** Entries that the view holds cut, and those of them that have changed since the last frame. */
  private readonly cut = new Set<number>();
  private readonly stale = new Set<number>();
  private seq = 0;
  private replyChars = 0;
  private timer?: NodeJS.Timeout;
  private lastFrame = 0;
  private readonly onPatch = (patch: Patch): void => this.push(patch);

  constructor(
    private readonly session: Session,
    private readonly post: (message: HostMessage) => void,
  ) {
    this.batch = new PatchBatch(session.thread.entries.length);
    session.on('patch', this.onPatch);
  }

  /** What the view starts from. Ask before anything else happens to the thread. */
  snapshot(): { seq: number; meta: ThreadMeta; from: number; entries: Entry[] } {
    const { meta, entries } = this.session.thread;
    return { seq: this.seq, meta, ...this.page(entries.length, FIRST_PAGE) };
  }

  sendEarlier(before: number): void {
    this.flush();
    this.post({ type: 'earlier', ...this.page(before, PAGE) });
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.replyChars = 0;
    for (const at of this.stale) {
      const entry = this.session.thread.entries[at];
      if (entry) this.batch.push({ op: 'set', at, fields: { cut: false, ...shown(entry) } as Partial<Entry> });
    }
    this.stale.clear();
    const patches = this.batch.take();
    if (patches.length === 0) return;
    this.lastFrame = performance.now();
    const flood = !this.reading && patches.filter(({ op }) => op === 'add').length > FIRST_PAGE;
    if (flood) return this.post({ type: 'tail', ...this.snapshot() });
    this.post({ type: 'patches', seq: ++this.seq, patches });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.session.off('patch', this.onPatch);
  }

  private page(before: number, size: number): { from: number; entries: Entry[] } {
    const from = Math.max(0, before - size);
    return {
      from,
      entries: this.session.thread.entries.slice(from, before).map((entry, n) => this.show(entry, from + n)),
    };
  }

  private show(entry: Entry, at: number): Entry {
    if (isOversize(entry)) this.cut.add(at);
    return shown(entry);
  }

  private push(patch: Patch): void {
    const { entries } = this.session.thread;
    if (patch.op === 'add') this.batch.push({ op: 'add', entry: this.show(patch.entry, entries.length - 1) });
    else if ('at' in patch && (this.cut.has(patch.at) || isOversize(entries[patch.at]))) {
      this.cut.add(patch.at);
      this.stale.add(patch.at);
    } else this.batch.push(patch);
    if (patch.op === 'truncate') {
      for (const set of [this.cut, this.stale]) for (const at of set) if (at >= patch.length) set.delete(at);
    }
    if (patch.op === 'append' && entries[patch.at]?.kind !== 'tool') this.replyChars += patch.text.length;
    if (this.replyChars > MESSAGE_CHARS) return this.flush();
    // The first word after a pause shows at once. Within a stream, a frame gathers for its whole length.
    const afterPause = performance.now() - this.lastFrame > 2 * FRAME_MS;
    this.timer ??= setTimeout(() => this.flush(), afterPause ? 0 : FRAME_MS);
  }
}
