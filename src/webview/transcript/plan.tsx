import type { VNode } from 'preact';
import type { PlanEntry, PlanItem } from '../../model/thread.ts';
import { Icon } from '../controls.tsx';
import { Markdown } from '../markdown/markdown.tsx';

const STEPS: Record<PlanItem['status'], { name: string; label: string }> = {
  pending: { name: 'circle-large', label: 'To do' },
  in_progress: { name: 'record', label: 'In progress' },
  completed: { name: 'pass-filled', label: 'Done' },
};

export function progressOf(items: PlanItem[]): string {
  return `${items.filter(({ status }) => status === 'completed').length} of ${items.length}`;
}

export function Plan({ entry: { items, text } }: { entry: PlanEntry }): VNode {
  return (
    <div class="card plan">
      <div class="card-title aside">
        Plan {items.length > 0 && <span class="detail">{progressOf(items)} done</span>}
      </div>
      {text && <Markdown text={text} />}
      <Steps items={items} />
    </div>
  );
}

export function Steps({ items }: { items: PlanItem[] }): VNode {
  return (
    <ul class="steps">
      {items.map(({ text, status }) => (
        <li class={status}>
          <Icon {...STEPS[status]} />
          <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}
