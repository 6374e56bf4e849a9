// Takes a checkpoint of every folder before and after each turn, and lists the difference in the thread.
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../agents/session/session.ts';
import type { SessionHook, SessionSetup } from '../../agents/session/setup.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { messageOf } from '../../model/failure.ts';
import type { FileState } from '../../snapshots/files.ts';
import { LIMITS, removeOlder } from '../../snapshots/prune.ts';
import { relativeTo } from '../../snapshots/snapshot.ts';
import { type ChangeSet, listed, readChangeSet, recordsDir } from './change-set.ts';
import { overlap } from './coverage.ts';
import { Decisions } from './decisions.ts';
import { Recorder } from './recorder.ts';
import { leftBehind, runningDir } from './running.ts';
import type { Span } from './span.ts';
import { changeSetsIn, worksInUserTree } from './thread-changes.ts';
import type { UserEdits } from './user-edits.ts';

export class Checkpoints
  extends EventEmitter<{ listed: [ChangeSet, Session]; changed: [ChangeSet] }>
  implements SessionHook
{
  readonly decisions: Decisions;
  private readonly recorders = new Map<Session, Recorder>();
  /** A finished job's session never says when its transcript is closed. */
  private followed: WeakRef<Session>[] = [];
  private readonly leads = new WeakMap<Session, Session>();

  constructor(
    readonly storage: string,
    private readonly sessions: Sessions,
  ) {
    super();
    this.decisions = new Decisions(storage);
    this.decisions.on('wrote', (file, was, now) => this.noteUserEdit(file, was, now));
    this.decisions.on('changed', (set) => this.publish(set));
  }

  /** Takes a first checkpoint, so that the one before the prompt is quick, and lists what a crash left unlisted. */
  async prepare(session: Session): Promise<void> {
    await this.recorderOf(session)?.prepare();
    for (const dir of [recordsDir(this.storage), runningDir(this.storage)]) await removeOlder(dir, LIMITS.maxAge);
  }

  /** Lists what a reload or a crash cut short in a session, open or not. False if its window is still at work. */
  async catchUp(setup: SessionSetup & { id: string }): Promise<boolean> {
    if (!(await leftBehind(this.storage, setup.id))) return false;
    const open = this.sessions.find(setup.id);
    const session = open ?? this.sessions.open(setup);
    await this.recorderOf(session)?.catchUp();
    if (!open) await session.close();
    return true;
  }

  async beforeTurn(session: Session, { at, signal }: { at: number; signal: AbortSignal }): Promise<void> {
    await this.recorderOf(session)?.beginTurn(at, signal);
  }

  async afterTurn(session: Session): Promise<void> {
    await this.recorders.get(session)?.endTurn();
  }

  /** Ends the session's turn and its background work, and lists what they changed. */
  async halt(session: Session): Promise<void> {
    if (session.inTurn) await session.stop();
    // In a turn, Stop spares what has gone to the background.
    if (session.reducer.busy) await session.stop();
    await this.recorders.get(session)?.listAll();
  }

  /** A job or a script that is changing the user's files now. */
  get busyJob(): Session | undefined {
    return [...this.recorders.keys()].find(({ inTurn, setup }) => inTurn && setup.purpose !== 'chat');
  }

  /** Keeps a thread's lists up to date, with what was decided while it was closed too. */
  async follow(session: Session): Promise<void> {
    if (this.followers().includes(session)) return;
    this.followed.push(new WeakRef(session));
    for (const { at, id } of changeSetsIn(session.thread)) {
      const set = await readChangeSet(this.storage, id);
      if (set) relist(session, at, set);
    }
  }

  /** What `teammate` changes during a turn of `lead` counts as that turn's too. */
  join(teammate: Session, lead: Session): void {
    this.leads.set(teammate, lead);
  }

  /** Whether a write to `file`, whose links are resolved, could be undone with the session's running turn. */
  async canRestore(session: Session, file: string): Promise<boolean> {
    return (await this.recorders.get(session)?.canRestore(file)) ?? false;
  }

  /** Whether an edit that the user makes to `file` now could be taken for an agent's. */
  watches(file: string): boolean {
    return this.editsOver(file).length > 0;
  }

  noteUserEdit(file: string, was: FileState | null, now: FileState | null): void {
    for (const { edits, path } of this.editsOver(file)) edits.note(path, was, now);
  }

  /** Keeps running turns from being listed until an edit that is under way has been noted. */
  expectUserEdit(file: string, noted: Promise<unknown>): void {
    for (const { edits } of this.editsOver(file)) edits.waitFor(noted);
  }

  noteUserMove(fileOrFolder: string): void {
    for (const { edits, path } of this.editsOver(fileOrFolder)) edits.moved.add(path);
  }

  private editsOver(file: string): { edits: UserEdits; path: string }[] {
    const all = [...this.recorders.values()].flatMap(({ userEdits }) => userEdits);
    return all.flatMap((edits) => {
      const path = relativeTo(edits.store.folder, file);
      return path === null ? [] : [{ edits, path }];
    });
  }

  private recorderOf(session: Session): Recorder | undefined {
    if (!this.recorders.has(session) && worksInUserTree(session) && !session.closed) {
      const recorder = new Recorder(session, this.storage, {
        began: (span) => this.introduce(session, span),
        listed: (set) => this.emit('listed', set, session),
        failed: (error) => this.sessions.host.log.warn(`Checkpoints: ${messageOf(error)}`),
      });
      this.recorders.set(session, recorder);
      session.once('closed', () => this.recorders.delete(session));
    }
    return this.recorders.get(session);
  }

  private introduce(session: Session, span: Span): void {
    for (const [other, { spans }] of this.recorders) {
      if (other === session || this.leads.get(other) === session || this.leads.get(session) === other) continue;
      for (const rival of spans) {
        if (rival.store === span.store) {
          span.rivals.add(rival);
          rival.rivals.add(span);
        } else if (overlap(rival.store.folder, span.store.folder)) {
          span.shared ||= rival.kind === 'turn';
          rival.shared ||= span.kind === 'turn';
        }
      }
    }
  }

  private publish(set: ChangeSet): void {
    for (const session of [...this.sessions.all(), ...this.followers()]) {
      relist(session, changeSetsIn(session.thread).find(({ id }) => id === set.id)?.at, set);
    }
    this.emit('changed', set);
  }

  private followers(): Session[] {
    this.followed = this.followed.filter((session) => session.deref());
    return this.followed.flatMap((session) => session.deref() ?? []);
  }
}

function relist({ thread, reducer }: Session, at: number | undefined, set: ChangeSet): void {
  const entry = thread.entries[at ?? -1];
  const files = listed(set);
  const isSet = entry?.kind === 'changes' && entry.changeSetId === set.id;
  if (isSet && !isDeepStrictEqual(entry.files, files)) reducer.set(at, { files });
}
