import { keyBilling } from '../dialects/common.ts';
import type { LauncherHost } from './host.ts';
import type { Profile } from './profile.ts';

/** Who pays, in a few words. */
export function billingOf(profile: Profile, host: LauncherHost): string {
  if (profile.vertex) {
    // An agent with many providers bills whichever the chosen model belongs to.
    const condition = profile.dialect.holdBilling ? '' : ', for its Vertex models';
    return `Vertex AI (${projectOf(profile, host) || 'not set up'})${condition}`;
  }
  const keys = Object.keys(profile.env).filter((name) => /API_?KEY$/i.test(name));
  return profile.dialect.billing?.(profile.env) ?? keyBilling(profile.env, keys) ?? 'Billing not known';
}

/** The Google Cloud project of a Vertex profile: the one in the settings, unless its `env` names another. */
export function projectOf({ dialect, env }: Profile, host: LauncherHost): string {
  const marker = '\0';
  const variables = Object.entries(dialect.vertexEnv?.({ project: marker, region: '', model: '' }, '') ?? {});
  const own = variables.flatMap(([name, value]) => (value === marker && env[name]) || []);
  return own[0] ?? host.settings().vertex.project;
}
