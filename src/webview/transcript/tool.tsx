import type { VNode } from 'preact';
import type { Location, ToolEntry } from '../../model/thread.ts';
import { Icon, IconButton } from '../controls.tsx';
import { relativePath } from '../../model/format.ts';
import { post } from '../host.ts';
import { thread } from '../replica.ts';
import { ContentView } from './content.tsx';
import { FoldButton, useFold } from './fold.tsx';
import { Output } from './output.tsx';
import { StatusIcon, TOOLS } from './status.tsx';

/** A title of this length shows whole in the narrowest sidebar. */
const SHORT_TITLE = 40;

interface Props {
  at: number;
  entry: ToolEntry;
}

export function givesProse({ tool }: ToolEntry): boolean {
  return tool === 'switch_mode' || tool === 'think' || tool === 'fetch';
}

/** The command, or else the arguments of a call that has nothing better to show what it does. */
export function requestOf(entry: ToolEntry): string {
  if (entry.command === entry.title && /^\S+(?: \S+)*$/.test(entry.title) && entry.title.length <= SHORT_TITLE)
    return '';
  const explained =
    entry.tool === 'switch_mode' ? entry.content.length > 0 : entry.content.some(({ type }) => type === 'diff');
  return entry.command ?? (explained || entry.input === '{}' ? '' : (entry.input ?? ''));
}

/** The locations that no diff names already. */
export function placesOf({ content, locations }: ToolEntry): Location[] {
  const diffed = new Set(content.map((part) => part.type === 'diff' && part.path));
  return locations.filter(({ path }) => !diffed.has(path));
}

export function placeOf({ path, line }: Location): string {
  return relativePath(path, thread.meta.cwd) + (line ? `:${line}` : '');
}

export function Tool({ at, entry }: Props): VNode {
  const { status, tool, title, exitCode, locations } = entry;
  const hasDiff = entry.content.some(({ type }) => type === 'diff');
  const printing = status === 'running' && entry.text !== '';
  const open = useFold(String(at), status === 'waiting' || tool === 'switch_mode' || printing || hasDiff);
  const [location] = locations;
  return (
    <div class="tool" data-status={status} data-tool={tool}>
      <div class="head">
        <FoldButton id={String(at)} open={open}>
          <Icon name={(TOOLS[tool] ?? TOOLS.other).icon} />
          <span class="title" title={title.slice(0, 1000)}>
            {title}
          </span>
          {Boolean(exitCode) && <span class="detail error aside">exit {exitCode}</span>}
          <StatusIcon status={status} />
        </FoldButton>
        {location && (
          <IconButton
            icon="go-to-file"
            label={`Open ${placeOf(location)}`}
            onClick={() => post({ type: 'openLocation', ...location })}
          />
        )}
      </div>
      {open && <ToolDetails at={at} entry={entry} />}
      {status === 'waiting' && (
        <div class="nested buttons aside">
          <button class="button" onClick={() => post({ type: 'answer', at })}>
            {tool === 'switch_mode' ? 'Answer the Plan…' : 'Allow or Reject…'}
          </button>
        </div>
      )}
    </div>
  );
}

function ToolDetails({ at, entry }: Props): VNode {
  const request = requestOf(entry);
  return (
    <div class="nested details">
      {request && <Output text={request} />}
      {placesOf(entry).map((location) => (
        <button class="link" onClick={() => post({ type: 'openLocation', ...location })}>
          {placeOf(location)}
        </button>
      ))}
      {entry.content.map((content) => (
        <ContentView at={at} content={content} isProse={givesProse(entry)} />
      ))}
      {entry.text && <Output text={entry.text} seenFrom="end" />}
      {entry.cut && (
        <div class="muted aside">
          Only part is shown.{' '}
          <button class="link" onClick={() => post({ type: 'openOutput', at })}>
            Open the Whole Output
          </button>
        </div>
      )}
      {entry.decision && (
        <div class="muted decision">
          <Icon name="shield" /> {entry.decision}
        </div>
      )}
    </div>
  );
}
