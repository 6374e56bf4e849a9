import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import type { CompactionEntry, Entry, JobEntry, NoticeEntry, StopReason, TurnEntry } from '../../model/thread.ts';
import { isActive } from '../../model/tool-state.ts';
import { CopyButton, Icon } from '../controls.tsx';
import { compact, duration, money } from '../../model/format.ts';
import { post } from '../host.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { layout, state, thread } from '../replica.ts';
import { Changes } from './changes.tsx';
import { ContentView } from './content.tsx';
import { TurnFailure } from './failure.tsx';
import { FoldButton, useFold } from './fold.tsx';
import { Plan } from './plan.tsx';
import { StatusIcon, StatusWord } from './status.tsx';
import { Tool } from './tool.tsx';
import { UserMessage } from './user-message.tsx';

export const STOP_REASONS: Record<StopReason, string> = {
  end_turn: '',
  max_tokens: 'Cut off at the output limit',
  max_turn_requests: 'Stopped at the limit of requests for one turn',
  refusal: 'Refused. The agent will not remember this message',
  cancelled: 'Stopped',
  failed: 'Failed',
};

export function EntryBody({ at, entry }: { at: number; entry: Exclude<Entry, { kind: 'subagent' }> }): VNode | null {
  switch (entry.kind) {
    case 'user':
      return <UserMessage at={at} entry={entry} />;
    case 'message':
      return <Message at={at} text={entry.text} />;
    case 'thought':
      return <Thought at={at} text={entry.text} />;
    case 'content':
      return <ContentView at={at} content={entry.content} />;
    case 'tool':
      return <Tool at={at} entry={entry} />;
    case 'plan':
      return entry.removed ? null : <Plan entry={entry} />;
    case 'notice':
      return <Notice entry={entry} />;
    case 'failure':
      return <TurnFailure at={at} failure={entry.failure} />;
    case 'turn':
      return <TurnEnd entry={entry} />;
    case 'changes':
      return <Changes at={at} entry={entry} />;
    case 'compaction':
      return <Compaction at={at} entry={entry} />;
    case 'job':
      return <Job entry={entry} />;
  }
}

function Message({ at, text }: { at: number; text: string }): VNode {
  const source = (): string => (thread.entries[at] as { text: string }).text;
  return (
    <>
      <Markdown text={text} />
      <div class="actions">
        <CopyButton label="Copy as Markdown" text={source} />
      </div>
    </>
  );
}

function Thought({ at, text }: { at: number; text: string }): VNode {
  const live = useComputed(() => (layout.value, at === thread.entries.length - 1 && state.value.status === 'running'));
  const open = useFold(String(at));
  // Agents head their thoughts with a bold line. Else the first words stand for the rest.
  const gist = /\S.*/.exec(text.slice(0, 160).replace(/[*#`]/g, ''))?.[0];
  return (
    <>
      <FoldButton id={String(at)} open={open}>
        <Icon name="lightbulb" />
        <span class="aside">{live.value ? 'Thinking' : 'Thought'}</span>
        {!open && <span class="title gist">{gist}</span>}
      </FoldButton>
      {open && (
        <div class="nested muted">
          <Markdown text={text} />
        </div>
      )}
    </>
  );
}

function Notice({ entry: { severity, title, text } }: { entry: NoticeEntry }): VNode {
  return (
    <div class={`notice ${severity}`}>
      <Icon name={severity} label={severity} />
      <div>
        <div>{title}</div>
        {text && <div class="muted verbatim">{text}</div>}
      </div>
    </div>
  );
}

function TurnEnd({ entry: { stop, ms, tokens, cost } }: { entry: TurnEntry }): VNode {
  const facts = [
    `Took ${ms < 1000 ? 'under 1 s' : duration(ms)}`,
    tokens && `${compact(tokens.total)} tokens`,
    cost && money(cost),
  ];
  return (
    <div class="turn" data-stop={stop} title={tokens && `${compact(tokens.input)} in, ${compact(tokens.output)} out`}>
      {stop !== 'end_turn' && <span class="reason">{STOP_REASONS[stop]} · </span>}
      <span class="aside">{facts.filter(Boolean).join(' · ')}</span>
    </div>
  );
}

function Compaction({ at, entry: { status, text } }: { at: number; entry: CompactionEntry }): VNode {
  const open = useFold(String(at));
  const done = status === 'completed' ? 'Context compacted' : 'Context was not compacted';
  const line = (
    <>
      <Icon name="fold" />
      <span class="title aside">{isActive(status) ? 'Compacting the context' : done}</span>
      <StatusIcon status={status} />
    </>
  );
  if (!text) return <div class="line">{line}</div>;
  return (
    <>
      <FoldButton id={String(at)} open={open}>
        {line}
      </FoldButton>
      {open && (
        <div class="nested">
          <Markdown text={text} />
        </div>
      )}
    </>
  );
}

function Job({ entry: { jobId, title, status, cost } }: { entry: JobEntry }): VNode {
  return (
    <button class="line card job" title="Open" onClick={() => post({ type: 'openJob', jobId })}>
      <Icon name="organization" />
      <span class="title">{title}</span>
      {cost && <span class="detail aside">{money(cost)}</span>}
      <StatusWord status={status} />
      <StatusIcon status={status} />
    </button>
  );
}
