// Keep, undo and redo.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { compare } from '../../snapshots/compare.ts';
import { inBatches } from '../../snapshots/disk.ts';
import { type FileState, sameState } from '../../snapshots/files.ts';
import { readChanges } from '../../snapshots/merge.ts';
import { queue } from '../../snapshots/queue.ts';
import type { Version } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import { type Desk, type Plan, planSteps, type Step } from './apply.ts';
import { type ChangeSet, loadChangeSet, saveChangeSet, tracked } from './change-set.ts';
import { FileHunks } from './hunks.ts';
import {
  filesAt,
  headOf,
  redoSteps,
  remarked,
  type Remarking,
  type Selection,
  sidesOf,
  undoSteps,
  withUnfinishedUndo,
} from './steps.ts';

/** Hand it to `redo` to take back just that undo. */
export interface UndoTicket {
  undoId: string;
  /** Oldest first. */
  selections: Selection[];
}

export interface Done extends Pick<Plan<Step>, 'marked' | 'skipped'> {
  /** The files that it dealt with, as absolute paths. */
  files: string[];
  /** Those of them that it had to change. */
  changed: string[];
}

interface Events {
  changed: [ChangeSet];
  /** A write on the user's behalf, which no running turn must take for its agent's. */
  wrote: [file: string, was: FileState | null, now: FileState | null];
}

export class Decisions extends EventEmitter<Events> {
  private readonly inOrder = queue();

  constructor(private readonly storage: string) {
    super();
  }

  keep({ id, path, hunk }: Selection): Promise<void> {
    return this.inOrder(async () => {
      const { set, store } = await loadChangeSet(this.storage, id);
      for (const file of filesAt(set, path)) {
        const [change] = hunk === undefined ? [] : await readChanges(store, set.before, set.after, [file.path]);
        const marks = change ? new FileHunks(change).spread(file.marks) : file.marks;
        file.marks = remarked(marks, ['open'], 'kept', hunk);
      }
      await this.save(set);
    });
  }

  /**
   * Undoes the selections, given oldest first. What the user has kept stays, unless `keptToo` is set or
   * nothing else is left to undo. Resolves to null if the user cancels.
   */
  undo(selections: Selection[], desk: Desk, keptToo = false): Promise<(Done & UndoTicket) | null> {
    return this.inOrder(async () => {
      const steps = await inBatches(selections.toReversed(), (each) => undoSteps(this.storage, each, keptToo));
      const plan = await planSteps(steps.flat(), desk, { current: 'Your version', incoming: 'Before the agent' });
      if (!plan) return null;
      const undoId = randomUUID();
      const byOwner = Map.groupBy(plan.outcomes, ({ step }) => step.owner);
      // The way back is stored before any file is touched.
      for (const [owner, outcomes] of byOwner) {
        const files = outcomes.map(({ step }) => ({ path: step.path, marks: step.file.marks }));
        const sides = await sidesOf(owner.store, withUnfinishedUndo(owner.set, outcomes));
        owner.set.undos.push({ id: undoId, ...sides, files });
        await saveChangeSet(this.storage, owner.set);
      }
      return { ...(await this.carryOut(plan)), undoId, selections };
    });
  }

  /** Takes back every undo of the selections, or the one that a ticket names. */
  redo({ selections, undoId }: Pick<UndoTicket, 'selections'> & Partial<UndoTicket>, desk: Desk): Promise<Done | null> {
    return this.inOrder(async () => {
      const steps = await inBatches(selections, (each) => redoSteps(this.storage, each, undoId));
      const plan = await planSteps(steps.flat(), desk, { current: 'Your version', incoming: 'Before the undo' });
      if (!plan) return null;
      for (const { step } of plan.outcomes) step.undo.files = step.undo.files.filter(({ path }) => path !== step.path);
      return this.carryOut(plan);
    });
  }

  /** Carries a change that was made elsewhere onto the store's folder, as a change set that can be undone. */
  apply(
    store: Store,
    from: Version,
    to: Version,
    desk: Desk,
    label: string,
    beforeWrite?: (set: ChangeSet) => Promise<void>,
  ): Promise<(Done & { set: ChangeSet }) | null> {
    return this.inOrder(async () => {
      const { folder } = store;
      const steps = (await readChanges(store, from, to)).map((change) => ({ ...change, folder }));
      const plan = await planSteps(steps, desk, { current: 'Your version', incoming: label });
      if (!plan) return null;
      const { was: before, now: after } = await sidesOf(store, plan.outcomes);
      const files = (await compare(store, before.tree, after.tree)).map((change) => tracked(change));
      const head = await headOf(folder);
      const set: ChangeSet = { id: randomUUID(), folder, prompt: 0, before, after, head, files, undos: [] };
      await saveChangeSet(this.storage, set);
      await beforeWrite?.(set);
      return { ...(await this.write(plan)), set };
    });
  }

  private async write(plan: Plan<Step>): Promise<Done> {
    await plan.write();
    const [files, changed] = [new Set<string>(), new Set<string>()];
    for (const { step, was, now } of plan.outcomes) {
      const file = join(step.folder, step.path);
      files.add(file);
      if (!sameState(was, now)) changed.add(file);
      this.emit('wrote', file, was, now);
    }
    return { files: [...files], changed: [...changed], marked: plan.marked, skipped: plan.skipped };
  }

  private async carryOut(plan: Plan<Remarking>): Promise<Done> {
    const done = await this.write(plan);
    for (const { step } of plan.outcomes) step.file.marks = step.marks;
    for (const set of new Set(plan.outcomes.map(({ step }) => step.owner.set))) await this.save(set);
    return done;
  }

  private async save(set: ChangeSet): Promise<void> {
    set.undos = set.undos.filter(({ files }) => files.length > 0);
    await saveChangeSet(this.storage, set);
    this.emit('changed', set);
  }
}
