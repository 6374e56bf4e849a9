import * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import { loadChangeSet } from '../../jobs/checkpoints/change-set.ts';
import type { Selection } from '../../jobs/checkpoints/steps.ts';
import { changeSetsIn } from '../../jobs/checkpoints/thread-changes.ts';
import { Inapplicable } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import type { ChatAction } from '../../model/messages.ts';
import type { Changes } from './changes.ts';
import { rangeOf } from './inline.ts';
import { tellUndone } from './tell-undone.ts';

const NONE_IN_FILE = 'No change in this file is waiting for Keep or Undo.';

export async function onChatAction(
  changes: Changes,
  session: Session,
  action: ChatAction & { type: 'changes' },
): Promise<void> {
  const entry = session.thread.entries[action.at];
  if (entry?.kind !== 'changes') return;
  const selections = [{ id: entry.changeSetId, path: action.path }];
  if (action.action === 'show') await changes.show([entry.changeSetId], action.path);
  else if (action.action === 'keep') await changes.keep(selections);
  else if (action.action === 'undo') await changes.undo(selections);
  else await changes.redo({ selections });
}

/** Undoes the chat's turns from the message at `at` on. False if the user cancels. */
export async function restoreBefore(changes: Changes, session: Session, at: number): Promise<boolean> {
  await changes.checkpoints.halt(session);
  const since = changeSetsIn(session.thread).filter((listed) => listed.at > at && !listed.undone);
  const sets = await Promise.all(
    since.map(({ id }) => loadChangeSet(changes.checkpoints.storage, id).catch(() => null)),
  );
  if (sets.includes(null)) {
    const message = 'Some changes since that message are no longer kept, so they cannot be undone.';
    if (!(await vscode.window.showWarningMessage(message, { modal: true }, 'Restore the Rest'))) return false;
  }
  // Background work of an earlier turn may be listed after this message.
  const selections = sets.flatMap((loaded) => (loaded && loaded.set.prompt >= at ? [{ id: loaded.set.id }] : []));
  if (selections.length === 0) {
    vscode.window.setStatusBarMessage('No change since that message is left to undo.', 5000);
    return true;
  }
  const done = await changes.undo(selections, true);
  if (done) tellUndone('the changes since that message', done);
  return done !== null;
}

export async function showChanges(changes: Changes, chat?: Session): Promise<void> {
  const turn = changes.recent.lastTurn(chat?.id);
  if (turn.length === 0) throw new Inapplicable('No agent has changed a file yet, or all of it has been undone.');
  await changes.show(turn.map(({ id }) => id));
}

export async function undoLastTurn(changes: Changes, chat?: Session): Promise<void> {
  const job = !chat?.inTurn && changes.checkpoints.busyJob;
  if (job) throw new Inapplicable(`“${job.title}” is still at work. Cancel it first, or undo a turn from its chat.`);
  if (chat) await changes.checkpoints.halt(chat);
  const turn = changes.recent.lastTurn(chat?.id);
  if (turn.length === 0) throw new Inapplicable('There is no turn to undo.');
  const done = await changes.undo(
    turn.map(({ id }) => ({ id })),
    true,
  );
  if (!done) return;
  if (done.skipped.length > 0) changes.recent.passOver(turn, true);
  tellUndone(`“${turn[0]!.title}”`, done);
}

export async function redoChanges(changes: Changes, undoId: unknown): Promise<void> {
  const tickets = changes.recent.undos.filter((ticket) => typeof undoId !== 'string' || ticket.undoId === undoId);
  // An undo that was already taken back from its chat leaves nothing to do, so go on to the one before.
  for (const ticket of tickets.toReversed()) {
    const done = await changes.redo(ticket);
    if (!done || done.skipped.length > 0) return;
    if (done.files.length > 0) return void vscode.window.setStatusBarMessage('The undo was taken back.', 5000);
  }
  throw new Inapplicable('There is no undo to take back.');
}

export async function keepAllChanges(changes: Changes): Promise<void> {
  const open = changes.recent.open();
  if (open.length === 0) throw new Inapplicable('No change is waiting for Keep or Undo.');
  for (const { id } of open) {
    const stored = await loadChangeSet(changes.checkpoints.storage, id).catch(() => null);
    if (stored) await changes.keep([{ id }]);
    else changes.recent.forget(id);
  }
  const turns = new Set(open.map(({ turn }) => turn)).size;
  vscode.window.setStatusBarMessage(`Kept the changes of ${count(turns, 'turn')}.`, 5000);
}

export async function keepChange(changes: Changes, target: unknown): Promise<void> {
  await changes.keep([await hunkOf(changes, target)]);
}

export async function undoChange(changes: Changes, target: unknown): Promise<void> {
  await changes.undo([await hunkOf(changes, target)]);
}

export async function showChange(changes: Changes, target: unknown): Promise<void> {
  const { id, path } = await hunkOf(changes, target);
  await changes.show([id], path);
}

export async function keepFileChanges(changes: Changes, target: unknown): Promise<void> {
  await changes.keep(await fileOf(changes, target));
}

export async function undoFileChanges(changes: Changes, target: unknown): Promise<void> {
  const done = await changes.undo(await fileOf(changes, target));
  if (done) tellUndone('the changes', done);
}

export async function nextChange(changes: Changes): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const hunks = editor ? await changes.hunks.in(editor.document) : [];
  const next = hunks.find(({ start }) => start > (editor?.selection.active.line ?? 0)) ?? hunks[0];
  if (!editor || !next) throw new Inapplicable(NONE_IN_FILE);
  const range = rangeOf(editor.document, next);
  editor.selection = new vscode.Selection(range.start, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

/** The hunk that a code lens names, or else the one at the cursor. */
async function hunkOf(changes: Changes, target: unknown): Promise<Selection> {
  if (target instanceof Object && 'hunk' in target) return target as Selection;
  const editor = vscode.window.activeTextEditor;
  const hunks = editor ? await changes.hunks.in(editor.document) : [];
  const hunk = editor && hunks.findLast((each) => rangeOf(editor.document, each).contains(editor.selection.active));
  if (!hunk) throw new Inapplicable('Put the cursor on a change by an agent first.');
  return hunk.selection;
}

async function fileOf(changes: Changes, target: unknown): Promise<Selection[]> {
  const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
  const sets = uri ? await changes.hunks.setsOver(uri) : [];
  if (sets.length === 0) throw new Inapplicable(NONE_IN_FILE);
  return sets.map(({ set, path }) => ({ id: set.id, path }));
}
