// Everything that can be installed or is: the built-in agents, the registry and the records, by registry id.
import { builtInPackages } from '../dialects/index.ts';
import type { InstallRecord } from './records.ts';
import type { Listing } from './registry.ts';
import { isNewer, type Release } from './release.ts';

export interface Offer extends Listing {
  builtIn: boolean;
  installed?: InstallRecord;
  /** The newest known release, if it is newer than the installed one. */
  update?: Release;
}

/** A built-in agent installs at the version that Parley is tested with. The registry's is an update. */
export function catalog(listings: Listing[], records: Map<string, InstallRecord>): Offer[] {
  const offers = new Map<string, Offer>();
  for (const { registryId: id, name, version, args, package: npmName } of builtInPackages) {
    const release: Release = { id, name, version, args, env: {}, source: { kind: 'npx', package: npmName } };
    offers.set(id, { id, name, description: '', release, builtIn: true });
  }
  for (const listing of listings) if (!offers.has(listing.id)) offers.set(listing.id, { ...listing, builtIn: false });

  const listed = new Map(listings.map(({ id, release }) => [id, release]));
  for (const [id, installed] of records) {
    const { release: current } = installed.current;
    const offer = offers.get(id) ?? { id, name: current.name, description: '', builtIn: false };
    const newest = [offer.release, listed.get(id)].reduce<Release>(
      (best, other) => (other && isNewer(other.version, best.version) ? { ...other, name: offer.name } : best),
      current,
    );
    offers.set(id, { ...offer, installed, update: newest === current ? undefined : newest });
  }
  return [...offers.values()];
}

/** The id of the profile that runs an installed agent. */
export function profileIdOf(registryId: string): string {
  return builtInPackages.find((product) => product.registryId === registryId)?.agents[0] ?? registryId;
}
