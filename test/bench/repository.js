// What a checkpoint and a review cost in a large repository with 20 changed files, beside `git status` there.
import { setTimeout as sleep } from 'node:timers/promises';
import { planReview } from '../../src/jobs/review/plan.ts';
import { capture } from '../../src/snapshots/capture.ts';
import { openStore } from '../../src/snapshots/store.ts';
import { tempFolder } from '../support/folders.js';
import { until } from '../support/until.js';
import { decode } from '../unit/review/reviewing.js';
import { reply } from '../unit/review/samples.js';
import { medians, timed } from './clocks.js';
import { inWindow } from './flood.js';
import { largeRepository } from './large-repository.js';
import { atSizes } from './table.js';

const ROUNDS = 5;

async function among(files) {
  const repository = await largeRepository(files);
  let edits = 0;
  /** The time that `measure` returns after an edit, alone and as a multiple of `git status`. */
  const afterEdit = (measure) => async () => {
    repository.change(++edits);
    await sleep(300);
    const status = await repository.timeStatus();
    const ms = await measure();
    return { status, ms, ratio: ms / status };
  };

  const store = await openStore(tempFolder(), repository.dir);
  const firstCapture = await timed(() => capture(store));

  return inWindow({ folder: repository.dir }, async (editor) => {
    const chat = await editor.newChat();
    async function enter() {
      const { entered, prompted } = await chat.run({ shape: 'prose', size: 0 });
      return prompted - entered;
    }
    async function plan() {
      const scope = { cwd: repository.dir, target: { kind: 'working-tree' } };
      const { diffs } = await planReview(scope, { storage: editor.storage, decode });
      if (diffs.length !== repository.changed) throw new Error(`${diffs.length} files were in the prompt.`);
    }
    async function review() {
      const asked = editor.agent.prompts().length;
      editor.agent.script([{ say: reply() }]);
      const report = editor.execute('parley.reviewWorkingTree', { agent: 'fake' });
      const ms = await timed(() => until('the prompt', () => editor.agent.prompts().length > asked, 300_000));
      await report;
      return ms;
    }

    const firstEnter = await enter();
    const entered = await medians(ROUNDS, afterEdit(enter));
    const firstReview = await review();
    const reviewed = await medians(3, afterEdit(review));
    const planned = await medians(
      ROUNDS,
      afterEdit(() => timed(plan)),
    );
    return {
      status: entered.status,
      firstCapture,
      firstEnter,
      enter: entered.ms,
      enterRatio: entered.ratio,
      firstReview,
      review: reviewed.ms,
      reviewRatio: reviewed.ratio,
      plan: planned.ms,
      planRatio: planned.ratio,
    };
  });
}

export async function measure() {
  const row = await atSizes([5000, 50_000], among);
  const ofLarge = (name, field, most) => {
    const { sizes, values } = row(name, field);
    return { name, unit: '×', sizes: sizes.slice(1), values: values.slice(1), most };
  };
  return [
    row('`git status` (files)', 'status'),
    row('Enter to the wire, with its checkpoint', 'enter', { growth: 10 }),
    ofLarge('… against `git status`', 'enterRatio', 2),
    row('… first ever, for what is left of it once the chat is open', 'firstEnter'),
    row('… the whole first checkpoint', 'firstCapture', { growth: 10 }),
    row('A repeat review’s prompt is ready', 'plan', { growth: 10 }),
    ofLarge('… against `git status`', 'planRatio', 3),
    row('… on the wire, with its copy and agent', 'review', { growth: 10 }),
    ofLarge('… against `git status`', 'reviewRatio'),
    row('… first ever', 'firstReview', { growth: 10 }),
  ];
}
