// Options that come as plain data: from a key binding, a task, the API or a teammate.
import type * as z from 'zod';
import { FailureError } from './failure.ts';

/** Throws a failure that names each wrong option. */
export function parseOptions<Options>(schema: z.ZodType<Options>, given: unknown): Options {
  const { data, error } = schema.safeParse(given ?? {});
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw wrongOptions(problems.join('. '));
}

export function wrongOptions(problem: string): FailureError {
  return new FailureError({ cause: 'config', title: `Wrong options. ${problem.replace(/\.$/, '')}.`, remedies: [] });
}
