import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Icon } from '../controls.tsx';
import { duration } from '../../model/format.ts';
import { post } from '../host.ts';
import { withNextRender } from '../rendering.ts';
import { state, thread } from '../replica.ts';

/** What the agent is doing, under the last entry. */
export function Activity(): VNode | null {
  const { status, stage, quietSince } = state.value;
  const turnStart = useMemo(() => (status === 'running' ? startOfTurn() : 0), [status]);
  if (status === 'stopping') return <Progress label="Stopping…" />;
  if (stage || status === 'starting')
    return <Progress label={stage?.label ?? 'Starting…'} since={stage?.since} cancel />;
  if (status !== 'running') return null;
  return quietSince ? (
    <Progress label="Quiet for" since={quietSince} />
  ) : (
    <Progress label="Working…" since={turnStart} />
  );
}

function startOfTurn(): number {
  const start = thread.entries.findLast(
    (entry) => entry?.kind === 'turn' || (entry?.kind === 'user' && !entry.steered),
  );
  return start?.kind === 'user' ? start.time : Date.now();
}

function Progress({ label, since, cancel }: { label: string; since?: number; cancel?: boolean }): VNode {
  return (
    <div class="activity">
      <Icon name="circle-filled" />
      <span class="title">
        {label} {since !== undefined && <Elapsed since={since} />}
      </span>
      {cancel && (
        <button class="link" onClick={() => post({ type: 'stop' })}>
          Cancel
        </button>
      )}
    </div>
  );
}

/** A clock shows life at one repaint a second, where a spinner would take sixty. */
function Elapsed({ since }: { since: number }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => withNextRender(() => setNow(Date.now())), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span class="elapsed">{duration(now - since)}</span>;
}
