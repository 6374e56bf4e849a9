// Checks what a caller, a key binding or a task asks for, before anything starts.
import * as z from 'zod';
import type * as api from '../../api.d.ts';
import { parseOptions, wrongOptions } from '../../model/options.ts';
import { reviewOptions } from '../../model/review/options.ts';
import { SEVERITIES } from '../../model/review/report.ts';
import { rescueOptions } from '../rescue/options.ts';

/** Fails to compile unless a schema has exactly the options that the published types have. */
type Declaring<Options> = { [Name in keyof Required<Options>]: z.ZodType<Options[Name]> };

export const ANSWERS = ['ask', 'allow_once', 'allow_always', 'reject_once', 'reject_always'] as const;

const text = z.string().regex(/\S/, 'Expected some text');
// A longer delay makes a timer fire at once.
const milliseconds = z
  .number()
  .positive()
  .max(2 ** 31 - 1)
  .optional();
const strings = z.record(z.string(), z.string()).optional();
const callback = <Callback>(): z.ZodType<Callback> =>
  z.custom<Callback>((value) => typeof value === 'function', 'Expected a function');

const mcpServer = z.union(
  [
    z.strictObject({ command: text, args: z.array(z.string()).optional(), env: strings }),
    z.strictObject({ url: text, type: z.enum(['http', 'sse']).optional(), headers: strings }),
  ],
  'Expected { command, args, env } or { url, type, headers }',
);

export const permissions = z
  .union(
    [z.enum(ANSWERS), callback<Exclude<api.Permissions, string>>()],
    `Expected ${ANSWERS.join(', ')} or a function`,
  )
  .optional();

const watching = {
  signal: z.instanceof(AbortSignal).optional(),
  onUpdate: callback<(update: api.Update) => void>().optional(),
};
const onTraffic = callback<(traffic: api.Traffic) => void>().optional();
const timeouts = {
  startMs: milliseconds,
  turnMs: milliseconds,
  stopMs: milliseconds,
} satisfies Declaring<api.Timeouts>;

const session = {
  ...watching,
  agent: text.optional(),
  cwd: text.optional(),
  model: text.optional(),
  effort: text.optional(),
  skill: text.optional(),
  mcpServers: z.record(text, mcpServer).optional(),
  resume: text.optional(),
  copy: z.boolean().optional(),
  permissions,
  timeouts: z.strictObject(timeouts).optional(),
  onLifecycle: callback<(event: api.LifecycleEvent) => void>().optional(),
  onTraffic,
} satisfies Declaring<api.SessionOptions>;

const run = { ...session, prompt: text } satisfies Declaring<api.RunOptions>;

// A review also takes a pair of snapshots as its target, which only Parley itself can name.
const review = { ...reviewOptions.shape, ...watching, onTraffic } satisfies Declaring<
  Omit<api.ReviewOptions, 'target'>
>;

const rescue = {
  ...rescueOptions.omit({ chatId: true, context: true }).shape,
  ...watching,
  permissions,
} satisfies Declaring<api.RescueOptions>;

export const schemas = {
  session: z.strictObject(session),
  run: z.strictObject(run),
  review: z.strictObject(review),
  rescue: z.strictObject(rescue),
};

const output = z.enum(['text', 'verbose', 'json']).default('text');
const promptTask = schemas.run
  .omit({ signal: true, onUpdate: true, onLifecycle: true, onTraffic: true })
  .extend({ output });
const reviewTask = reviewOptions.omit({ target: true, adversarial: true, focus: true, agents: true }).extend({
  review: z.preprocess(
    (value) => (value === true ? {} : value),
    reviewOptions.pick({ target: true, adversarial: true, focus: true, agents: true }),
  ),
  failOn: z.enum(SEVERITIES).optional(),
  output,
});

export type PromptTask = z.infer<typeof promptTask>;
export type ReviewTask = z.infer<typeof reviewTask>;

export function parseTask(given: Record<string, unknown>): PromptTask | ReviewTask {
  if ('review' in given) return parseOptions(reviewTask, given);
  if ('prompt' in given) return parseOptions(promptTask, given);
  throw wrongOptions(`Give "prompt" or "review". The task has ${Object.keys(given).join(', ') || 'no options'}`);
}
