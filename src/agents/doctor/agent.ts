import type { AuthStatusResponse, InitializeResponse } from '@agentclientprotocol/sdk';
import { failureOf } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import { isRecord } from '../config/check.ts';
import type { AgentSummary } from '../launch.ts';
import { profileOf } from '../profiles/launcher.ts';
import { programOf, requireTrust } from '../profiles/prepare.ts';
import { authStatus, neutralPlace, visit, type Errand } from '../profiles/visit.ts';
import type { Section } from './report.ts';

/** Starts the agent as far as its handshake. No session is opened, so no hook, MCP server or model is involved. */
export async function examineAgent(errand: Errand, agent: AgentSummary, signal: AbortSignal): Promise<Section> {
  const { launcher } = errand;
  const { host } = launcher;
  const section: Section = { title: agent.name, facts: [['Id', agent.id]], problems: [] };
  const { facts, problems } = section;
  try {
    const profile = profileOf(agent.id, host);
    facts.push(['Billed to', agent.billing]);
    requireTrust(host);
    const place = await neutralPlace(host);
    const program = await programOf(profile, { host, folder: place.origin ?? place.cwd, secrets: [] });
    facts.push(['Program', program.file], ['Node', program.node ? `${program.node} (${program.command})` : 'not used']);

    const launch = await launcher.prepare(agent.id, place);
    facts.push(['Conflicting variables, withheld', launch.withheld?.join(', ') || 'none']);
    if (launch.env.NODE_OPTIONS) facts.push(['NODE_OPTIONS', mask(launch.env.NODE_OPTIONS, launch.secrets)]);

    const started = performance.now();
    await visit(errand, launch, signal, async (connection, handshake) => {
      facts.push(['Handshake', `${Math.round(performance.now() - started)} ms`]);
      const version = handshake.agentInfo?.version ?? 'not reported';
      const tested = profile.dialect.product?.version;
      facts.push(['Version', tested && tested !== version ? `${version} (Parley is tested with ${tested})` : version]);
      facts.push(['Capabilities', capabilityNames(handshake.agentCapabilities).join(', ') || 'none']);
      const status = await authStatus(connection, handshake);
      // On Vertex AI an agent calls itself signed in with no credentials at all.
      facts.push([
        'Sign-in',
        profile.vertex ? 'Application Default Credentials, see Google Cloud' : describeStatus(status, handshake),
      ]);
      if (status?.state === 'unauthenticated')
        problems.push({ title: `${agent.name} is not signed in.`, remedies: ['signIn'] });
    });
    for (const cwd of host.folders()) await launcher.prepare(agent.id, { cwd });
  } catch (error) {
    const failure = failureOf(error);
    const advice =
      failure.cause === 'crash' ? 'Run the program in a terminal to see why it does not start.' : failure.advice;
    problems.push({ ...failure, advice });
  }
  return section;
}

function capabilityNames(capabilities: unknown, prefix = ''): string[] {
  return Object.entries(isRecord(capabilities) ? capabilities : {}).flatMap(([name, value]) => {
    if (!value || name === '_meta') return [];
    const label = prefix + name.replace(/Capabilities$/, '');
    const inner = prefix ? [] : capabilityNames(value, `${label}.`);
    return inner.length > 0 || name.endsWith('Capabilities') ? inner : label;
  });
}

/** Names the kind of account, and never the person. */
function describeStatus(status: AuthStatusResponse | undefined, { authMethods = [] }: InitializeResponse): string {
  if (!status) return authMethods.length > 0 ? 'not reported by this agent; the smoke test checks it' : 'none offered';
  if (status.state === 'unauthenticated') return 'signed out';
  if (status.state !== 'authenticated') return status.state.replaceAll('_', ' ');
  const kinds = (status.accounts ?? [])
    .filter(({ active }) => active !== false)
    .map(({ label }) => label.replace(/\S+@\S+/g, '…'));
  return kinds.length > 0 ? `signed in (${kinds.join(', ')})` : 'signed in';
}
