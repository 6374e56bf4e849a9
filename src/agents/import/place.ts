// Finds an id for an imported profile that takes nothing from the user's own.
import { isDeepStrictEqual } from 'node:util';
import { builtIns } from '../dialects/index.ts';
import type { LauncherHost } from '../profiles/host.ts';
import type { Entry, Proposal } from './proposal.ts';

/** What the user has, with what has been proposed so far. */
export interface Present {
  host: LauncherHost;
  agents: Map<string, unknown>;
  secrets: Map<string, string>;
  /** The `parley.vertex.*` settings that the user has set. */
  vertex: Record<string, string | undefined>;
}

/** Secrets are named after their profile, so the entry is built anew for each id that is tried. */
type Build = (id: string) => { entry: Entry; secrets: Record<string, string> };

export async function placeProfile(
  from: string,
  name: string,
  build: Build,
  present: Present,
): Promise<Omit<Proposal, 'name'>> {
  const { host, agents } = present;
  const reserved = new Set([...builtIns, ...host.installed()].map(({ id }) => id));
  const secret = async (key: string): Promise<string | undefined> => present.secrets.get(key) ?? host.secret(key);

  for (let attempt = 0; ; attempt++) {
    const id = [slug(name) || 'agent', attempt > 0 && slug(from), attempt > 1 && attempt].filter(Boolean).join('-');
    const { entry, secrets } = build(id);
    const stored = await Promise.all(Object.keys(secrets).map(secret));
    const values = Object.values(secrets);
    if (agents.has(id)) {
      // The name may differ, as it tells apart two profiles that would read the same.
      const same = isDeepStrictEqual({ ...(agents.get(id) as object), name: '' }, { ...entry, name: '' });
      if (same && isDeepStrictEqual(stored, values)) return { from, skipped: `Same as the profile "${id}"` };
    } else if (
      !reserved.has(id) &&
      id !== entry.extends &&
      stored.every((old, n) => old === undefined || old === values[n])
    ) {
      if (attempt > 0) entry.name = `${entry.name} from ${from}`;
      agents.set(id, entry);
      for (const [key, value] of Object.entries(secrets)) present.secrets.set(key, value);
      return { from, profile: { id, entry }, secrets };
    }
  }
}

export function slug(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-');
}
