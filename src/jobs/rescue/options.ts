// What a rescue can be asked to do, as plain data: from a command's argument, the API or a teammate.
import * as z from 'zod';

const text = z.string().regex(/\S/, 'Expected some text');

export const MAX_TRIES = 10;

export const rescueOptions = z.strictObject({
  /** With `resume` it is optional, and says more about the earlier problem. */
  problem: text.optional(),
  cwd: text.optional(),
  agent: text.optional(),
  model: text.optional(),
  effort: text.optional(),
  skill: text.optional(),
  background: z.boolean().optional(),
  investigate: z.boolean().optional(),
  /** The folder's last rescue, or the job with this id. */
  resume: z.union([z.boolean(), text]).optional(),
  /** A line for the system's shell. It runs unasked, so it must come from the user. */
  check: text.optional(),
  tries: z.int().min(1).max(MAX_TRIES).optional(),
  chatId: text.optional(),
  /** Whether a command adds the selection, problems, diff, failed terminal command and chat. */
  context: z.boolean().optional(),
});

export type RescueOptions = z.infer<typeof rescueOptions>;

/** Throws an error that names each wrong option. */
export function parseRescueOptions(given: unknown): RescueOptions {
  const { data, error } = rescueOptions.safeParse(given ?? {});
  if (error) {
    const problems = error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(': '));
    throw new Error(`Wrong rescue options. ${problems.join('. ')}.`);
  }
  if (data.investigate && data.check) throw new Error('Wrong rescue options. check: An investigation runs no command.');
  return data;
}
