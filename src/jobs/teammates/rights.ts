// Keeps a lead from gaining, through a teammate, a right that it lacks itself.
import { ruleFor } from '../../agents/session/gate.ts';
import type { Session } from '../../agents/session/session.ts';
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { automatic, type PermissionOption, type PermissionRequest } from '../../model/requests.ts';
import { describeRule } from '../../model/rules.ts';
import { askEverything } from '../rescue/policy.ts';
import type { Teammate } from './roster.ts';

const OPTIONS: PermissionOption[] = [
  { id: 'once', name: 'Allow', kind: 'allow_once' },
  { id: 'chat', name: 'Allow in This Chat', kind: 'allow_always' },
  { id: 'reject', name: 'Reject', kind: 'reject_once' },
];

const WORK = {
  tree: 'work in your files',
  copy: 'work in a copy of your folder',
  unlocked: 'read a copy of your folder, with no lock against writing',
};

/** A rule that rejects for the lead rejects for its teammate, and one that allows counts only if it covers both. */
export function teammatePolicy(sessions: Sessions, lead: Session, teammate: () => Promise<Session>): PermissionPolicy {
  return async (request, askRulesOrUser, signal) => {
    const rule = await ruleFor(sessions.host, lead, request);
    if (rule?.action === 'reject') return automatic(request, 'reject', `rule: ${describeRule(rule)}`) ?? null;
    // In a mode such as Plan, the lead could not use the rule itself.
    if (rule && modeOf(lead) === lead.launch?.dialect.askingMode) return askEverything(request, askRulesOrUser, signal);
    const asker = await teammate();
    return askEverything(request, (shown) => sessions.requests.permission(asker, shown, signal), signal);
  };
}

/**
 * The user's leave for a teammate to work unlocked. Asking at each request is not enough: an agent's own config can
 * let it write with no request, and the set-up command of a copy runs the lead's files.
 */
export class Leave {
  private readonly given = new Set<string>();

  constructor(
    private readonly sessions: Sessions,
    private readonly lead: Session,
  ) {}

  async obtain(teammate: Teammate, problem: string, work: keyof typeof WORK, signal: AbortSignal): Promise<void> {
    const { agent, name, billing, model } = teammate;
    const scope = JSON.stringify([agent, work, modeOf(this.lead)]);
    if (this.given.has(scope)) return;
    const request: PermissionRequest = {
      title: `Let ${name} ${WORK[work]}`,
      tool: 'other',
      paths: [],
      diffs: [],
      text: `${[name, model, billing].filter(Boolean).join(' · ')}\n\n${problem}`,
      options: OPTIONS,
    };
    const answer = (await this.sessions.requests.permission(this.lead, request, signal))?.optionId;
    if (answer === 'chat') this.given.add(scope);
    else if (answer !== 'once') throw new Error(`The user did not allow ${name} to start. Do not try again unasked.`);
  }
}

function modeOf({ thread }: Session): string | boolean | undefined {
  return thread.meta.options.find(({ category }) => category === 'mode')?.value;
}
