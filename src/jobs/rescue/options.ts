// What a rescue can be asked to do, as plain data: from a command's argument, the API or a teammate.
import * as z from 'zod';
import { parseOptions, wrongOptions } from '../../model/options.ts';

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
  const data = parseOptions(rescueOptions, given);
  if (data.investigate && data.check) throw wrongOptions('check: An investigation runs no command.');
  return data;
}
