import * as z from 'zod/mini';

/** Ids and versions become folder names and arguments, so neither may hold a path or start an option. */
export const idSchema = z.string().check(z.regex(/^[a-z][a-z0-9-]{0,63}$/, 'must be lower-case letters, digits and -'));
export const versionSchema = z.string().check(z.regex(/^\d+\.\d+[\w.+-]{0,60}$/, 'must be one exact version'));

/** One exact version of an agent, and where this machine gets it. */
export const releaseSchema = z.object({
  id: idSchema,
  name: z.string(),
  version: versionSchema,
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  source: z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['npx', 'uvx']), package: z.string() }),
    z.object({ kind: z.literal('binary'), archive: z.string(), cmd: z.string(), sha256: z.optional(z.string()) }),
  ]),
});

export type Release = z.infer<typeof releaseSchema>;
export type Source = Release['source'];

/** Orders by the numbers, and puts a pre-release before its release. Serves npm's and Python's versions alike. */
export function isNewer(version: string, than: string): boolean {
  const compare = new Intl.Collator('en', { numeric: true }).compare;
  const split = (text: string): string[] => /^(\d+(?:\.\d+)*)([^+]*)/.exec(text)?.slice(1) ?? [];
  const [[numbers = '', tag = ''], [otherNumbers = '', otherTag = '']] = [split(version), split(than)];
  if (numbers !== otherNumbers) return compare(numbers, otherNumbers) > 0;
  return tag && otherTag ? compare(tag, otherTag) > 0 : otherTag !== '';
}

export function describeSource(source: Source): string {
  if (source.kind === 'binary') return `download from ${URL.parse(source.archive)?.host ?? source.archive}`;
  return `${source.kind === 'npx' ? 'npm' : 'Python'} package ${source.package}`;
}
