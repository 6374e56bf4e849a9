// Checkpoints in the editor: showing, keeping, undoing and applying change sets.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import { type ChangeSet, loadChangeSet, stateOf } from '../../jobs/checkpoints/change-set.ts';
import { Checkpoints } from '../../jobs/checkpoints/checkpoints.ts';
import type { Done, UndoTicket } from '../../jobs/checkpoints/decisions.ts';
import type { Selection } from '../../jobs/checkpoints/steps.ts';
import type { Job } from '../../jobs/job.ts';
import { PartlyWritten } from '../../snapshots/files.ts';
import type { Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';
import { deskFor, workspaceUri } from './desk.ts';
import { showDiff } from './diff.ts';
import { InlineChanges } from './inline.ts';
import { OpenHunks } from './open-hunks.ts';
import type { RecentChanges } from './recent.ts';
import { watchUserEdits } from './user-edits.ts';

const TITLE_LENGTH = 40;
const MAX_OPENED = 10;

export class Changes {
  readonly checkpoints: Checkpoints;
  readonly hunks: OpenHunks;
  private readonly inline: InlineChanges;

  constructor(
    { context, sessions }: Parley,
    readonly recent: RecentChanges,
  ) {
    const storage = context.globalStorageUri.fsPath;
    this.checkpoints = new Checkpoints(storage, sessions);
    this.hunks = new OpenHunks(storage, this.recent);
    this.inline = new InlineChanges(this.hunks);
    context.subscriptions.push(this.inline, watchUserEdits(this.checkpoints));
    this.checkpoints.on('changed', (set) => this.refresh(set));
    this.checkpoints.on('listed', (set, session) => {
      const chatId = session.setup.purpose === 'chat' ? session.id : undefined;
      void this.recent.add({ id: set.id, turn: turnOf(set, session), chatId, title: titleOf(set, session) });
      this.refresh(set);
    });
  }

  async show(ids: string[], path?: string): Promise<void> {
    const loaded = await Promise.all(ids.map((id) => loadChangeSet(this.checkpoints.storage, id)));
    const comparisons = loaded.map(({ set, store }) => ({ store, from: set.before, to: set.after }));
    const turn = this.recent.all().find(({ id }) => id === ids[0])?.title;
    const title = turn ? `Changes: ${turn}` : 'Changes';
    await showDiff(path === undefined ? title : `${basename(path)} (${title})`, comparisons, path);
  }

  async keep(selections: Selection[]): Promise<void> {
    for (const selection of selections) await this.checkpoints.decisions.keep(selection);
  }

  /** Selections go oldest first. `everything` takes in what was kept. Resolves to null if the user cancels. */
  async undo(selections: Selection[], everything = false): Promise<(Done & UndoTicket) | null> {
    const done = await this.checkpoints.decisions.undo(selections, await deskFor('Undo'), everything);
    if (!done) return null;
    const ticket = { undoId: done.undoId, selections };
    if (done.files.length > 0) this.recent.undos = [...this.recent.undos, ticket];
    await openConflicts(done);
    return done;
  }

  async redo(ticket: Pick<UndoTicket, 'selections'> & Partial<UndoTicket>): Promise<Done | null> {
    const done = await this.checkpoints.decisions.redo(ticket, await deskFor('Redo'));
    if (done?.skipped.length === 0)
      this.recent.undos = this.recent.undos.filter(({ undoId }) => undoId !== ticket.undoId);
    if (!done) return null;
    this.recent.passOver(ticket.selections, false);
    await openConflicts(done);
    return done;
  }

  /** Carries a change that a job made in a copy onto the user's files. */
  async apply(
    store: Store,
    from: Version,
    to: Version,
    { id: jobId, title }: Job,
  ): Promise<(Done & { set: ChangeSet }) | null> {
    let listed = '';
    // Listed first, so that what a crash leaves half applied can be undone.
    const list = ({ id }: ChangeSet): Promise<void> =>
      this.recent.add({ id: (listed = id), turn: id, jobId, title: shortened(title) });
    const done = await this.checkpoints.decisions
      .apply(store, from, to, await deskFor('Apply'), shortened(title), list)
      .catch((error: unknown) => {
        if (!(error instanceof PartlyWritten)) this.recent.forget(listed);
        throw error;
      });
    if (!done) return null;
    // The user has looked these changes through, so they need no Keep of their own.
    await this.keep([{ id: done.set.id }]);
    await openConflicts(done);
    return done;
  }

  private refresh(set: ChangeSet): void {
    this.recent.update(set.id, stateOf(set.files.flatMap(({ marks }) => marks)));
    this.hunks.update(set);
    this.inline.refresh();
  }
}

/** A message that is edited and run again has the same index, but not the same time. */
function turnOf({ prompt }: ChangeSet, { id, thread }: Session): string {
  const entry = thread.entries[prompt];
  return `${id} ${prompt} ${entry?.kind === 'user' ? entry.time : ''}`;
}

function titleOf({ prompt }: ChangeSet, session: Session): string {
  const entry = session.thread.entries[prompt];
  return shortened((session.setup.purpose === 'chat' && entry?.kind === 'user' && entry.text) || session.title);
}

function shortened(text: string): string {
  return shorten(text.trim().replace(/\s+/g, ' '), TITLE_LENGTH);
}

async function openConflicts({ marked }: Done): Promise<void> {
  for (const file of marked.slice(0, MAX_OPENED)) {
    await vscode.window.showTextDocument(await workspaceUri(file), { preview: false });
  }
  const rest = marked.slice(MAX_OPENED).map((file) => basename(file));
  if (rest.length > 0)
    void vscode.window.showWarningMessage(inNotification(`More conflicts are marked in ${rest.join(', ')}.`));
}
