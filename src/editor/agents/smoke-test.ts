import { neutralPlace } from '../../agents/profiles/visit.ts';
import type { Parley } from '../parley.ts';
import { pickAgent } from '../pick-agent.ts';
import { showFailure } from '../remedies.ts';
import { cancellable, tell } from './steps.ts';

const PROMPT = 'Reply with the single word OK. Use no tools.';

/** Sends one tiny prompt, from an empty folder and under the read-only lock. */
export async function smokeTest(parley: Parley, given?: string): Promise<void> {
  const agent = given ?? (await pickAgent(parley, 'Smoke Test: Send One Billed Prompt'));
  if (!agent) return;
  const { launcher, sessions } = parley;
  const place = { ...(await neutralPlace(launcher.host)), lock: { hidden: launcher.host.folders() } };
  const session = sessions.open({ ...place, purpose: 'job', agent, title: 'Smoke test', permissions: () => null });
  const { agentName } = session;
  const started = performance.now();
  const result = await cancellable(`Sending ${agentName} one short prompt`, (signal) => {
    signal.addEventListener('abort', () => void session.stop());
    return session.prompt(PROMPT);
  }).finally(() => session.close());
  if (!result) return;

  const reply = result.text.trim();
  if (!result.failure && result.stop === 'end_turn' && reply) {
    return tell(
      `${agentName} answered “${reply.slice(0, 80)}” in ${((performance.now() - started) / 1000).toFixed(1)} s.`,
    );
  }
  const silent = {
    cause: 'other',
    title: `${agentName} ended its turn (${result.stop}) with no whole answer.`,
  } as const;
  if (await showFailure(result.failure ?? { ...silent, remedies: ['retry', 'showLog'] }, agent))
    await smokeTest(parley, agent);
}
