// Which agent does a job, and on which model. A lead only ever asks: the user's settings decide.
import type { AgentSummary } from '../../agents/launch.ts';
import { resolveProfiles } from '../../agents/profiles/profile.ts';
import type { TeamHost } from './host.ts';

export interface Wish {
  agent?: string;
  model?: string;
}

export interface Teammate {
  agent: string;
  name: string;
  billing: string;
  /** Unset, the profile decides. */
  model?: string;
  /** Says that the model that was asked for has been replaced. */
  warning?: string;
}

/** The agents that `lead` may use, with its own last: a second opinion is the point. */
export function rosterOf({ sessions, teammates }: TeamHost, lead: string): AgentSummary[] {
  const known = sessions.host.launcher.agents();
  const listed = [...new Set(teammates())].flatMap((id) => known.find((agent) => agent.id === id) ?? []);
  return listed.sort((a, b) => Number(a.id === lead) - Number(b.id === lead));
}

export function hasLock({ launcher }: TeamHost, agent: string): boolean {
  const profile = resolveProfiles(launcher.settings().agents, launcher.installed()).get(agent);
  return profile !== undefined && 'dialect' in profile && profile.dialect.lock !== undefined;
}

export function chooseTeammate(roster: AgentSummary[], wish: Wish): Teammate {
  if (roster.length === 0) throw new Error('The user allows no teammate: "parley.teammates" lists none.');
  const chosen = roster.find(({ id }) => id === (wish.agent ?? id));
  if (!chosen)
    throw new Error(`agent: "${wish.agent}" is not a teammate. Use one of ${roster.map(({ id }) => id).join(', ')}.`);
  const { id, name, billing, model, allowedModels, problem } = chosen;
  if (problem) throw new Error(`${name} cannot start. ${problem}`);

  const teammate = { agent: id, name, billing };
  if (wish.model === undefined || wish.model === model) return teammate;
  if (allowedModels.includes(wish.model)) return { ...teammate, model: wish.model };
  const instead = model ? `"${model}"` : 'its default model';
  return { ...teammate, warning: `"${wish.model}" is not in the allowedModels of ${name}, which uses ${instead}.` };
}
