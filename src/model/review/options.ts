// What a review can be asked to do, as plain data: from a command's argument, a task, the API or a teammate.
import * as z from 'zod';
import { parseOptions, wrongOptions } from '../options.ts';

const name = z.string().min(1);
const treeId = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, 'Expected the id of a snapshot');

const target = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('working-tree') }),
  z.strictObject({ kind: z.literal('staged') }),
  /** From the merge base. The defaults are the current branch and the base that it seems to come from. */
  z.strictObject({ kind: z.literal('branch'), branch: name.optional(), base: name.optional() }),
  z.strictObject({ kind: z.literal('commit'), commit: name.optional() }),
  /** Two snapshots of the folder. `applied` says that the second is what the folder holds. */
  z.strictObject({ kind: z.literal('snapshots'), before: treeId, after: treeId, title: name, applied: z.boolean() }),
]);

const reviewer = z.strictObject({ agent: name, model: name.optional(), effort: name.optional() });

export const reviewOptions = z.strictObject({
  /** Any folder in the repository. */
  cwd: name.optional(),
  target: target.optional(),
  adversarial: z.boolean().optional(),
  focus: z.string().optional(),
  agent: name.optional(),
  model: name.optional(),
  effort: name.optional(),
  /** A panel. It takes the place of `agent`, `model` and `effort`. */
  agents: z
    .array(z.union([name, reviewer]))
    .min(2)
    .max(8)
    .optional(),
  skill: name.optional(),
});

export type ReviewTarget = z.infer<typeof target>;
export type Reviewer = z.infer<typeof reviewer>;
export type ReviewOptions = z.infer<typeof reviewOptions>;

/** Throws an error that names each wrong option. */
export function parseReviewOptions(given: unknown): ReviewOptions {
  const data = parseOptions(reviewOptions, given);
  const clash = data.agents && (['agent', 'model', 'effort'] as const).find((key) => data[key] !== undefined);
  if (clash) throw wrongOptions(`${clash}: Give it for each entry of "agents" instead.`);
  return data;
}

export function reviewersOf({ agents, agent, model, effort }: ReviewOptions, defaultAgent: string): Reviewer[] {
  return (
    agents?.map((entry) => (typeof entry === 'string' ? { agent: entry } : entry)) ?? [
      { agent: agent ?? defaultAgent, model, effort },
    ]
  );
}
