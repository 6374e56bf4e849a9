// What stays in sight above the composer: the plan under way, open requests and queued messages.
import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, IconButton } from '../controls.tsx';
import { post } from '../host.ts';
import { layout, revision, state, thread } from '../replica.ts';
import { progressOf, Steps } from '../transcript/plan.tsx';

export function Tray(): VNode {
  const { status, pending, queue } = state.value;
  return (
    <div class="tray column">
      {(status === 'running' || status === 'waiting') && <CurrentStep />}
      {queue.map(({ id, text }) => (
        <div key={id} class="head queued">
          <Icon name="history" label="Queued" />
          <span class="title">{text.slice(0, 200)}</span>
          <IconButton icon="edit" label="Edit" onClick={() => post({ type: 'queued', id, action: 'edit' })} />
          <IconButton
            icon="arrow-up"
            label="Send Now"
            onClick={() => post({ type: 'queued', id, action: 'sendNow' })}
          />
          <IconButton icon="close" label="Remove" onClick={() => post({ type: 'queued', id, action: 'remove' })} />
        </div>
      ))}
      {pending.length > 0 && (
        <div class="head pending">
          <Icon name="bell-dot" label="Waiting for you" />
          <span class="title" title={pending.join('\n')}>
            {pending[0]}
          </span>
          {pending.length > 1 && <span class="detail">+{pending.length - 1}</span>}
          <button class="button secondary" onClick={() => post({ type: 'answer' })}>
            Answer…
          </button>
        </div>
      )}
    </div>
  );
}

function CurrentStep(): VNode | null {
  const [open, setOpen] = useState(false);
  const plan = useComputed(() => (revision.value, thread.entries[layout.value.latestPlan ?? -1])).value;
  if (plan?.kind !== 'plan' || plan.removed) return null;
  const step = plan.items.find(({ status }) => status === 'in_progress');
  if (!step) return null;
  return (
    <div class="current-step">
      <button class="line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="checklist" />
        <span class="title">{open ? 'Plan' : step.text}</span>
        <span class="detail">{progressOf(plan.items)}</span>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
      </button>
      {open && <Steps items={plan.items} />}
    </div>
  );
}
