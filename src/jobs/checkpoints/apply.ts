// Carries changes onto the user's files, unsaved text included. All is worked out, and asked, before the first write.
import { join } from 'node:path';
import { requireRoom } from '../../disk/room.ts';
import { messageOf } from '../../model/failure.ts';
import { inBatches } from '../../snapshots/disk.ts';
import {
  type FileState,
  type FileWrite,
  NOTHING_CHANGED,
  PartlyWritten,
  readState,
  sameState,
  writeFiles,
} from '../../snapshots/files.ts';
import type { Labels } from '../../snapshots/lines.ts';
import { type FileChange, mergeFile } from '../../snapshots/merge.ts';
import type { Doubt } from './change-set.ts';

export interface Step extends FileChange {
  folder: string;
  doubt?: Doubt;
}

export interface Question {
  folder: string;
  path: string;
  /** `gone` is an overlap with a file that is no longer there. */
  reason: Doubt | 'overlap' | 'gone';
  /** The overlap can be written into the file between conflict markers. */
  markable: boolean;
}

/** What to do with the files in question. `mark` skips the overlaps that cannot be marked. */
export type Answer = 'overwrite' | 'mark' | 'skip';

/** The editor, as far as this needs it. Files are absolute paths with links resolved. */
export interface Desk {
  /** The bytes that saving would write, if the file has unsaved text. */
  unsaved(file: string): Promise<Buffer | null>;
  /** Replaces that text and saves it. False if it could not be saved. */
  replaceUnsaved(file: string, bytes: Buffer): Promise<boolean>;
  /** Null cancels everything. */
  ask(questions: Question[]): Promise<Answer | null>;
}

export interface Outcome<S extends Step> {
  step: S;
  was: FileState | null;
  now: FileState | null;
}

export interface Plan<S extends Step> {
  outcomes: Outcome<S>[];
  /** Absolute paths. */
  marked: string[];
  skipped: string[];
  write(): Promise<void>;
}

interface Course<S extends Step> extends FileWrite {
  outcomes: Outcome<S>[];
  overlaps: { markable: boolean }[];
}

interface Courses<S extends Step> {
  onDisk: Course<S>;
  /** Set where the unsaved text has to change too. It does not if it is older than the agent's change. */
  inEditor?: Course<S>;
}

interface Target<S extends Step> {
  file: string;
  steps: [S, ...S[]];
  disk: FileState | null;
  unsaved: FileState | null;
}

/** Steps for one file are taken in the order given. Resolves to null if the user cancels. */
export async function planSteps<S extends Step>(steps: S[], desk: Desk, labels: Labels): Promise<Plan<S> | null> {
  const byFile = Map.groupBy(steps, ({ folder, path }) => join(folder, path));
  const targets = await inBatches([...byFile], ([file, own]) => readTarget(file, own as [S, ...S[]], desk));
  const questions = new Map(targets.map((target) => [target, questionFor(target)]));
  const asked = [...questions.values()].filter((question) => question !== null);
  const answer = asked.length > 0 ? await desk.ask(asked) : 'overwrite';
  if (!answer) return null;

  const overlaps = (target: Target<S>): boolean => isOverlap(questions.get(target));
  const isSkipped = (target: Target<S>): boolean => {
    const question = questions.get(target);
    return !!question && (answer === 'skip' || (answer === 'mark' && overlaps(target) && !question.markable));
  };
  const taken = targets.filter((target) => !isSkipped(target));
  const courses = taken.map((target) => ({ target, ...coursesOf(target, answer === 'mark' ? labels : undefined) }));
  return {
    outcomes: courses.flatMap(({ onDisk, inEditor }) => (inEditor ?? onDisk).outcomes),
    marked: answer === 'mark' ? taken.filter(overlaps).map(({ file }) => file) : [],
    skipped: targets.filter(isSkipped).map(({ file }) => file),
    write: () => writeCourses(courses, desk),
  };
}

async function writeCourses(courses: ({ target: Target<Step> } & Courses<Step>)[], desk: Desk): Promise<void> {
  let begun = false;
  try {
    const direct = courses.filter(({ inEditor }) => !inEditor?.result);
    for (const [folder, own] of Map.groupBy(direct, ({ target }) => target.steps[0].folder)) {
      const writes = own.map(({ onDisk }) => onDisk);
      await writeFiles(folder, writes);
      begun = true;
    }
    for (const { target, onDisk, inEditor } of courses) {
      if (!inEditor?.result) continue;
      await requireRoom(target.file, inEditor.result.bytes.length);
      const saved = await desk.replaceUnsaved(target.file, inEditor.result.bytes);
      begun = true;
      // A file that has changed under its unsaved text was not asked about, and the editor shows that conflict.
      if (!saved && onDisk.overlaps.length === 0) await writeFiles(target.steps[0].folder, [onDisk]);
    }
  } catch (error) {
    if (!begun || error instanceof PartlyWritten) throw error;
    throw new PartlyWritten(`Only some of the files were changed. ${messageOf(error).replace(NOTHING_CHANGED, '')}`);
  }
}

async function readTarget<S extends Step>(file: string, steps: [S, ...S[]], desk: Desk): Promise<Target<S>> {
  const [disk, bytes] = await Promise.all([readState(steps[0].folder, steps[0].path), desk.unsaved(file)]);
  return { file, steps, disk, unsaved: bytes && disk && !disk.link ? { ...disk, bytes } : null };
}

function coursesOf<S extends Step>(target: Target<S>, markWith?: Labels): Courses<S> {
  const onDisk = follow(target.steps, target.disk, markWith);
  const inEditor = target.unsaved && follow(target.steps, target.unsaved, markWith);
  return inEditor && !sameState(inEditor.current, inEditor.result) ? { onDisk, inEditor } : { onDisk };
}

function follow<S extends Step>(steps: [S, ...S[]], current: FileState | null, markWith?: Labels): Course<S> {
  const course: Course<S> = { path: steps[0].path, current, result: current, outcomes: [], overlaps: [] };
  for (const step of steps) {
    const { result, conflict } = mergeFile(step, course.result, markWith);
    const now = markWith && result && conflict?.marked ? { ...result, bytes: conflict.marked } : result;
    if (conflict) course.overlaps.push({ markable: conflict.marked !== null });
    course.outcomes.push({ step, was: course.result, now });
    course.result = now;
  }
  return course;
}

export function isOverlap(question?: Question | null): boolean {
  return question?.reason === 'overlap' || question?.reason === 'gone';
}

function questionFor<S extends Step>(target: Target<S>): Question | null {
  const { onDisk, inEditor } = coursesOf(target);
  const { path, overlaps, current, result } = inEditor ?? onDisk;
  const [{ folder }] = target.steps;
  if (overlaps.length > 0)
    return { folder, path, reason: current ? 'overlap' : 'gone', markable: overlaps.every(({ markable }) => markable) };
  const reason = target.steps.find(({ doubt }) => doubt)?.doubt;
  return reason && !sameState(current, result) ? { folder, path, reason, markable: false } : null;
}
