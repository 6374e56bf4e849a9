import { FailureError } from '../../model/failure.ts';
import { configFailure } from '../config/check.ts';
import { Consent } from '../config/consent.ts';
import type { AgentSummary, Launcher } from '../launch.ts';
import { billingOf } from './billing.ts';
import type { LauncherHost } from './host.ts';
import { resolveProfiles, type Profile } from './profile.ts';

export function createLauncher(host: LauncherHost): Launcher {
  const consent = new Consent(host.consent);
  return {
    agents: () =>
      [...resolveProfiles(host.settings().agents, host.installed())].map(([id, profile]): AgentSummary => {
        if (profile instanceof FailureError) {
          return { id, name: id, billing: 'Cannot start', allowedModels: [], problem: profile.failure.title };
        }
        const { name, model, allowedModels } = profile;
        return { id, name, billing: billingOf(profile, host), model: model || undefined, allowedModels };
      }),
    async prepare(agent, place) {
      const { prepare } = await import('./prepare.ts');
      return prepare(profileOf(agent, host), place, host, consent);
    },
  };
}

export function profileOf(agent: string, host: LauncherHost): Profile {
  const profile = resolveProfiles(host.settings().agents, host.installed()).get(agent);
  if (profile instanceof FailureError) throw profile;
  if (profile) return profile;
  throw configFailure(`There is no agent "${agent}".`, 'Choose another, or add it to parley.agents.', [
    'selectAgent',
    'openSettings',
  ]);
}
