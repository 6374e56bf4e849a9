// The recursive part of the transcript: rows hold subagents and runs of tool calls, which hold entries.
import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import type { SubagentEntry, ToolEntry } from '../../model/thread.ts';
import { isActive } from '../../model/tool-state.ts';
import { Icon, IconButton } from '../controls.tsx';
import { post } from '../host.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { layout, revision, thread, useEntry } from '../replica.ts';
import { proseHeight } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { EntryBody } from './entry-body.tsx';
import { FoldButton, folds, useFold } from './fold.tsx';
import { Output } from './output.tsx';
import { StatusIcon, summariseRun } from './status.tsx';

const ENTRIES_PER_PAGE = 8;
const LINE_ENTRY_HEIGHT = 28;

export function Rows({ parent }: { parent: number }): VNode {
  // Pages go by index, so that they stay as they are when earlier entries arrive.
  const pages = Map.groupBy(layout.value.rows.get(parent) ?? [], (at) => Math.floor(at / ENTRIES_PER_PAGE));
  return (
    <div class="rows">
      <Paged pages={[...pages.values()]} numbers={[...pages.keys()]} seenFrom="end" height={pageHeight}>
        {(page) => page.map((at) => <Row key={at} at={at} />)}
      </Paged>
    </div>
  );
}

function pageHeight(page: number[]): number {
  return page.reduce((sum, at) => {
    const entry = thread.entries[at];
    const isProse = entry?.kind === 'message' || entry?.kind === 'user';
    return sum + LINE_ENTRY_HEIGHT + (isProse ? proseHeight(entry.text) : 0);
  }, 0);
}

function Row({ at }: { at: number }): VNode {
  const calls = useComputed(() => layout.value.runs.get(at)?.length ?? 0).value;
  return calls > 1 ? <Run first={at} /> : <EntryView at={at} />;
}

function EntryView({ at }: { at: number }): VNode | null {
  const entry = useEntry(at);
  // One entry that cannot be drawn must not take the chat with it.
  const [error] = useErrorBoundary();
  // An agent can take back a reply.
  if (!entry || (entry.kind === 'message' && entry.text === '')) return null;
  if (error) return <Output text={'text' in entry && entry.text ? entry.text : JSON.stringify(entry)} />;
  return (
    <div class="entry" data-kind={entry.kind} data-at={at}>
      {entry.kind === 'subagent' ? <Subagent at={at} entry={entry} /> : <EntryBody at={at} entry={entry} />}
    </div>
  );
}

function Run({ first }: { first: number }): VNode {
  const id = `run ${first}`;
  const open = useFold(id);
  const members = layout.value.runs.get(first) ?? [];
  const calls = (revision.value, members.flatMap((at) => (thread.entries[at] as ToolEntry | undefined) ?? []));
  // A folded run still shows what is under way, and what the reader was looking into.
  const shown = open
    ? members
    : members.filter((at, index) => isActive(calls[index]?.status) || (folds.value[at] && !(id in folds.value)));
  const byStatus = Map.groupBy(calls, ({ status }) => status);
  const mishaps = (['failed', 'rejected'] as const).filter((status) => byStatus.has(status));
  return (
    <div class="run">
      <FoldButton id={id} open={open}>
        <Icon name="tools" />
        <span class="title">{summariseRun(calls)}</span>
        {mishaps.map((status) => (
          <span class="detail error">
            {byStatus.get(status)?.length} {status}
          </span>
        ))}
      </FoldButton>
      <div class="rows nested">
        <Paged pages={inPagesOf(ENTRIES_PER_PAGE * 2, shown)} seenFrom="start" height={pageHeight}>
          {(page) => page.map((at) => <EntryView key={at} at={at} />)}
        </Paged>
      </div>
    </div>
  );
}

function Subagent({ at, entry }: { at: number; entry: SubagentEntry }): VNode {
  const active = isActive(entry.status);
  const open = useFold(String(at), active);
  return (
    <div class="subagent" data-status={entry.status}>
      <div class="head">
        <FoldButton id={String(at)} open={open}>
          <Icon name="hubot" />
          <span class="title">{entry.title}</span>
          <StatusIcon status={entry.status} />
        </FoldButton>
        {active && entry.canStop && (
          <IconButton icon="stop-circle" label="Stop Subagent" onClick={() => post({ type: 'stopSubagent', at })} />
        )}
      </div>
      {open && (
        <div class="nested">
          <Markdown text={entry.text} />
          <Rows parent={at} />
        </div>
      )}
    </div>
  );
}
