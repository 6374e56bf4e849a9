// What the composer shows about the session: its agent and options, who pays, and how full the context is.
import type { VNode } from 'preact';
import type { SessionOption } from '../../model/thread.ts';
import { Icon, IconButton } from '../controls.tsx';
import { compact, money } from '../../model/format.ts';
import { post } from '../host.ts';
import { meta, state } from '../replica.ts';

const WARN_AT_PERCENT = 80;
const ALWAYS_SHOWN = ['model', 'mode'];
const UNSET = /^(?:default|off)\b/i;

export function Pickers(): VNode {
  const { agentName } = state.value;
  const { options } = meta.value;
  // Agents offer more than fits. The others show once they are set, since they may cost more.
  const shown = [
    ...ALWAYS_SHOWN.flatMap((wanted) => options.filter(({ category }) => category === wanted)),
    ...options.filter(({ category, value }) => !ALWAYS_SHOWN.includes(category) && value && !UNSET.test(String(value))),
  ];
  return (
    <div class="pickers">
      <IconButton icon="add" label="Add Context" onClick={() => post({ type: 'pickAttachment' })} />
      <Picker id="agent" name="Agent" value={agentName || 'Select Agent'} pick={() => post({ type: 'pickAgent' })} />
      {shown.map(renderOption)}
      {shown.length < options.length && (
        <IconButton icon="settings" label="More Options" onClick={() => post({ type: 'pickOption' })} />
      )}
    </div>
  );
}

function renderOption({ id, name, description, category, value, choices }: SessionOption): VNode {
  const pick = (): void => post({ type: 'pickOption', id });
  if (typeof value === 'boolean') {
    return (
      <button key={id} class="picker" data-picker={id} aria-pressed={value} title={description} onClick={pick}>
        <Icon name="check" />
        <span class="title">{name}</span>
      </button>
    );
  }
  const choice = choices.find((candidate) => candidate.value === value)?.name ?? value;
  // A row of pickers that all read "Default" would say nothing.
  const vague = /^(?:default|auto|on|off)\b/i.test(choice) || !['mode', 'model', 'thought_level'].includes(category);
  const shown = vague ? `${name}: ${choice.replace(/ \(.*\)$/, '')}` : choice;
  return <Picker key={id} id={id} name={name} value={choice} shown={shown} pick={pick} />;
}

interface PickerProps {
  id: string;
  name: string;
  value: string;
  shown?: string;
  pick: () => void;
}

function Picker({ id, name, value, shown = value, pick }: PickerProps): VNode {
  const label = `${name}: ${value}`;
  return (
    <button class="picker" data-picker={id} aria-label={label} aria-haspopup="listbox" title={label} onClick={pick}>
      <span class="title">{shown}</span>
      <Icon name="chevron-down" />
    </button>
  );
}

function percentUsed(): number | undefined {
  const { context } = meta.value;
  return context?.size ? Math.min(100, Math.round((100 * context.used) / context.size)) : undefined;
}

export function ContextWarning(): VNode {
  const percent = percentUsed() ?? 0;
  return (
    <div role="status">
      {percent >= WARN_AT_PERCENT && (
        <div class="notice warning context-warning">
          <Icon name="warning" />
          <span>The context is {percent}% full. The agent may soon compact it; a new chat starts fresh.</span>
        </div>
      )}
    </div>
  );
}

export function Footer(): VNode {
  const { billing, following } = state.value;
  const { context, tokens, cost } = meta.value;
  const percent = percentUsed();
  const facts = [
    percent === undefined ? tokens && `${compact(tokens.total)} tokens` : `${percent}% context`,
    cost && money(cost),
  ];
  const details = [
    context && `Context: ${compact(context.used)} of ${compact(context.size)} tokens`,
    tokens && `This chat: ${compact(tokens.input)} tokens in, ${compact(tokens.output)} out`,
  ];
  return (
    <div class="footer">
      <span class="billing title" title={billing && `Who is billed: ${billing}`}>
        {billing}
      </span>
      <span class="usage head" title={details.filter(Boolean).join('\n')}>
        {facts.filter(Boolean).join(' · ')}
        <IconButton
          icon="target"
          label="Follow the Agent"
          aria-pressed={following}
          onClick={() => post({ type: 'follow', following: !following })}
        />
      </span>
    </div>
  );
}
