// One session's checkpoints. A span is always open once it has had a turn, since an agent may write between turns too.
import { once } from 'node:events';
import { basename } from 'node:path';
import { absolute, isInside, resolveLinks } from '../../agents/paths.ts';
import type { Session } from '../../agents/session/session.ts';
import { messageOf } from '../../model/failure.ts';
import type { Entry } from '../../model/thread.ts';
import { capture } from '../../snapshots/capture.ts';
import { whyNotRestorable } from '../../snapshots/ignore.ts';
import { pruneIfDue } from '../../snapshots/prune.ts';
import { queue } from '../../snapshots/queue.ts';
import { leftOutReason, relativeTo, type Snapshot } from '../../snapshots/snapshot.ts';
import { openStore } from '../../snapshots/store.ts';
import { type ChangeSet, listed, readChangeSet, saveChangeSet } from './change-set.ts';
import { foldersOf, leftOutIn, storeOf } from './coverage.ts';
import { dropNote, leftBehind, noteEnd, noteStart, sharedWithWindow } from './running.ts';
import { Span } from './span.ts';
import { changeSetsIn, editedBy } from './thread-changes.ts';
import { UserEdits } from './user-edits.ts';

interface Observer {
  began(span: Span): void;
  listed(set: ChangeSet): void;
  failed: (error: unknown) => void;
}

export class Recorder {
  spans: Span[] = [];
  /** For the spans whose first checkpoint is being taken. It may have passed a file already when the user saves it. */
  private early: UserEdits[] = [];
  /** The agent has worked since the open spans began, or still does. */
  private active = false;
  private readonly lastSets: string[] = [];
  /** Files that an edit tool has written outside every span. */
  private readonly strays = new Set<string>();
  private readonly inOrder = queue();

  constructor(
    private readonly session: Session,
    private readonly storage: string,
    private readonly observer: Observer,
  ) {
    session.on('patch', (patch) => {
      if (patch.op === 'add') this.noteNames(patch.entry);
      if (patch.op === 'set') this.noteNames(session.thread.entries[patch.at]);
    });
    session.on('backgroundEnded', () => void this.endTurn());
    void this.catchUp();
  }

  /** Lists what the session's last window could not. That may have been still closing at the last try. */
  async catchUp(): Promise<void> {
    await this.inOrder(async () => this.spans.length === 0 && this.recover()).catch(this.observer.failed);
  }

  get userEdits(): UserEdits[] {
    return [...this.early, ...this.spans.map(({ userEdits }) => userEdits)];
  }

  /** A failure here comes up again before the turn, where the user is told. */
  async prepare(): Promise<void> {
    for (const folder of await foldersOf(this.storage, this.session.roots)) {
      await storeOf(this.storage, folder)
        .then((store) => capture(store).then(() => pruneIfDue(this.storage, store)))
        .catch(this.observer.failed);
    }
  }

  /** A first checkpoint can take a while, which Stop does not wait for. */
  async beginTurn(prompt: number, signal: AbortSignal): Promise<void> {
    void this.catchUp();
    const begun = this.inOrder(async () => {
      if (this.active) await this.endSpans();
      const folders = await foldersOf(this.storage, this.session.roots);
      const spans = await Promise.all(folders.map((each) => this.begin(each, prompt))).finally(() => (this.early = []));
      if (signal.aborted) return;
      const fresh = spans.flat();
      // While a folder takes no checkpoint, its last one is the way back.
      this.open([...fresh, ...this.unlisted.filter(({ store }) => !fresh.some((span) => span.store === store))]);
      await this.markActive();
      if (signal.aborted) await this.endSpans();
    });
    await Promise.race([begun, once(signal, 'abort')]);
    signal.throwIfAborted();
  }

  endTurn(): Promise<void> {
    return this.inOrder(() => this.endSpans());
  }

  /** Settles once all that the agent has done so far is listed. */
  async listAll(): Promise<void> {
    await this.inOrder(async () => this.active && this.endSpans());
  }

  async canRestore(file: string): Promise<boolean> {
    for (const { store, before } of this.spans) {
      // A file that was ignored when the turn began is not in its checkpoint, whatever the rules say now.
      const path = relativeTo(store.folder, file);
      if (path !== null && !leftOutReason(before, path) && !(await whyNotRestorable(store, file))) return true;
    }
    return false;
  }

  /** Spans whose second checkpoint has failed, as on a full disk. Each turn tries again. */
  private get unlisted(): Span[] {
    return this.spans.filter(({ kind }) => kind === 'interrupted');
  }

  private async begin(folder: string, prompt: number): Promise<Span[]> {
    try {
      const store = await storeOf(this.storage, folder);
      const userEdits = new UserEdits(store);
      this.early.push(userEdits);
      return [new Span(store, await capture(store), prompt, 'turn', userEdits)];
    } catch (error) {
      // A job may approve edits unasked, on the strength of the checkpoint.
      if (this.session.setup.purpose === 'job') throw new Error(`No checkpoint could be taken. ${messageOf(error)}`);
      const title = `No checkpoint of ${basename(folder) || folder}: what this turn changes there cannot be undone`;
      this.session.notice('warning', title, messageOf(error));
      return [];
    }
  }

  private open(spans: Span[]): void {
    // A span that is dropped unlisted is still known to its rivals, and must not keep theirs alive.
    for (const span of this.spans) span.rivals.clear();
    this.spans = spans;
    for (const span of spans) this.observer.began(span);
  }

  private async markActive(): Promise<void> {
    this.active = true;
    await noteStart(this.storage, this.session.id, this.spans, this.lastSets).catch(this.observer.failed);
  }

  private async endSpans(): Promise<void> {
    const ended = this.spans;
    const next: Span[] = [];
    for (const span of ended) {
      const userEdits = new UserEdits(span.store);
      this.early.push(userEdits);
      const after = await this.list(span);
      next.push(
        new Span(span.store, after ?? span.before, span.prompt, after ? 'background' : 'interrupted', userEdits),
      );
    }
    this.early = [];
    this.warnOf([...this.strays].map((file) => `${file} is outside the folders that have a checkpoint.`));
    this.strays.clear();
    this.open(next);
    this.active = false;
    if (this.session.reducer.busy || this.unlisted.length > 0) await this.markActive();
    else if (ended.length > 0)
      await noteEnd(this.storage, this.session.id, ended, this.lastSets).catch(this.observer.failed);
  }

  /** Takes the second checkpoint and adds the changes to the thread. */
  private async list(span: Span): Promise<Snapshot | null> {
    const { session, storage } = this;
    const name = basename(span.store.folder);
    span.userEdits.during = 'second';
    try {
      const [after, shared] = await Promise.all([capture(span.store), sharedWithWindow(storage, span)]);
      span.shared ||= shared;
      for (const set of await span.end(after)) {
        await saveChangeSet(storage, set);
        this.show(set);
      }
      this.warnOf(leftOutIn(span, after));
      void pruneIfDue(storage, span.store).catch(this.observer.failed);
      return after;
    } catch (error) {
      session.notice(
        'warning',
        `The changes in ${name} could not be listed, so they cannot be undone yet`,
        `${messageOf(error)}\nParley tries again with the next message.`,
      );
      return null;
    }
  }

  private show(set: ChangeSet): void {
    const { session } = this;
    const folder = session.roots.length > 1 ? { folder: basename(set.folder) } : {};
    if (!changeSetsIn(session.thread).some(({ id }) => id === set.id))
      session.reducer.add({ kind: 'changes', changeSetId: set.id, files: listed(set), ...folder });
    if (session.closed) this.lastSets.push(set.id);
    this.observer.listed(set);
  }

  /** Each line says why a file cannot be undone. */
  private warnOf(lines: string[]): void {
    const files = lines.length === 1 ? 'One edited file' : `${lines.length} edited files`;
    if (lines.length > 0) this.session.notice('warning', `${files} cannot be undone`, lines.sort().join('\n'));
  }

  private async recover(): Promise<void> {
    const { storage, session } = this;
    const { spans: interrupted = [], lastSets = [] } = (await leftBehind(storage, session.id)) ?? {};
    for (const set of await Promise.all(lastSets.map((id) => readChangeSet(storage, id)))) if (set) this.show(set);
    for (const { folder, before, prompt } of interrupted) {
      const span = new Span(await openStore(storage, folder, before.tree), before, prompt, 'interrupted');
      if (!(await this.list(span))) this.spans.push(span);
    }
    if (this.spans.length > 0) await this.markActive();
    else if (interrupted.length + lastSets.length > 0) await dropNote(storage, session.id);
  }

  private noteNames(entry: Entry | undefined): void {
    const { spans, session } = this;
    if (entry?.kind === 'tool' && entry.command) for (const { commands } of spans) commands.add(entry.command);
    const files = editedBy(entry);
    if (files.length === 0 || spans.length === 0) return;
    this.active = true;
    const noting = files.map(async (file) => {
      const real = await resolveLinks(absolute(session.roots[0], file));
      for (const { store, named } of spans) {
        const path = relativeTo(store.folder, real);
        if (path !== null) named.add(path);
      }
      const isCovered = spans.some(({ store }) => isInside(store.folder, real));
      if (!isCovered && entry?.kind === 'tool' && entry.status === 'completed') this.strays.add(real);
    });
    for (const span of spans) span.userEdits.waitFor(Promise.allSettled(noting));
  }
}
