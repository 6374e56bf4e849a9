// Icons and words for work and its state. Nothing spins: an animation would repaint the page at full rate.
import type { VNode } from 'preact';
import type { JobState, ToolEntry, ToolKind, ToolStatus } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { count } from '../../model/format.ts';

const STATUSES: Record<ToolStatus | JobState, [icon: string, label: string]> = {
  pending: ['ellipsis', 'Pending'],
  waiting: ['bell-dot', 'Waiting for you'],
  running: ['circle-filled', 'Running'],
  completed: ['check', 'Done'],
  failed: ['error', 'Failed'],
  rejected: ['circle-slash', 'Rejected'],
  cancelled: ['debug-stop', 'Cancelled'],
  interrupted: ['debug-disconnect', 'Interrupted'],
};

export const TOOLS: Record<ToolKind, { icon: string; noun: string; plural?: string }> = {
  read: { icon: 'file', noun: 'read' },
  edit: { icon: 'edit', noun: 'edit' },
  delete: { icon: 'trash', noun: 'deletion' },
  move: { icon: 'arrow-right', noun: 'move' },
  search: { icon: 'search', noun: 'search', plural: 'searches' },
  execute: { icon: 'terminal', noun: 'command' },
  think: { icon: 'lightbulb', noun: 'thought' },
  fetch: { icon: 'globe', noun: 'fetch', plural: 'fetches' },
  switch_mode: { icon: 'checklist', noun: 'mode change' },
  other: { icon: 'tools', noun: 'tool call' },
};

export function StatusIcon({ status }: { status: ToolStatus | JobState }): VNode {
  const [icon, label] = STATUSES[status];
  return (
    <span class={`status ${status}`}>
      <Icon name={icon} label={label} />
    </span>
  );
}

/** An icon is enough for work that goes well. */
export function StatusWord({ status }: { status: JobState }): VNode | null {
  if (status === 'running' || status === 'completed') return null;
  return (
    <span class="detail aside" aria-hidden="true">
      {STATUSES[status][1]}
    </span>
  );
}

/** For example "3 reads, 1 command". */
export function summariseRun(calls: ToolEntry[]): string {
  return [...Map.groupBy(calls, ({ tool }) => TOOLS[tool] ?? TOOLS.other)]
    .map(([{ noun, plural }, group]) => count(group.length, noun, plural))
    .join(', ');
}
