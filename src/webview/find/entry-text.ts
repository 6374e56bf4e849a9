// The text that an entry shows when all of it is unfolded, in the order in which it shows it.
import type { Content, Entry, ToolEntry } from '../../model/thread.ts';
import { relativePath } from '../../model/format.ts';
import { plainText } from '../markdown/plain-text.ts';
import { thread } from '../replica.ts';
import { plainOutput } from '../transcript/ansi.ts';
import { filesText } from '../transcript/changes.tsx';
import { isMarkdown } from '../transcript/content.tsx';
import { diffLines, diffText } from '../transcript/diff-lines.ts';
import { STOP_REASONS } from '../transcript/entry-body.tsx';
import { givesProse, placeOf, placesOf, requestOf } from '../transcript/tool.tsx';

const known = new WeakMap<Entry, string>();

export function entryText(entry: Entry): string {
  const text = known.get(entry) ?? partsOf(entry).join('\n');
  known.set(entry, text);
  return text;
}

function partsOf(entry: Entry): (string | undefined)[] {
  switch (entry.kind) {
    case 'user':
      return [entry.text, ...entry.attachments.map(({ label }) => label)];
    case 'message':
    case 'thought':
    case 'compaction':
      return [plainText(entry.text)];
    case 'content':
      return [contentText(entry.content, true)];
    case 'tool':
      return toolParts(entry);
    case 'plan':
      return entry.removed ? [] : [plainText(entry.text), ...entry.items.map(({ text }) => text)];
    case 'notice':
      return [entry.title, entry.text];
    case 'failure':
      return [entry.failure.title, entry.failure.advice, plainOutput(entry.failure.detail ?? '')];
    case 'turn':
      return [STOP_REASONS[entry.stop]];
    case 'changes':
      return [filesText(entry.files)];
    case 'subagent':
      return [entry.title, plainText(entry.text)];
    case 'job':
      return [entry.title];
  }
}

function toolParts(entry: ToolEntry): (string | undefined)[] {
  return [
    entry.title,
    requestOf(entry),
    ...placesOf(entry).map(placeOf),
    ...entry.content.map((content) => contentText(content, givesProse(entry))),
    plainOutput(entry.text),
    entry.decision,
  ];
}

function contentText(content: Content, isProse: boolean): string {
  switch (content.type) {
    case 'text':
      return isMarkdown(content.text, isProse) ? plainText(content.text) : plainOutput(content.text);
    case 'link':
      return content.name;
    case 'resource':
      return `${content.uri}\n${plainOutput(content.text)}`;
    case 'diff':
      return `${relativePath(content.path, thread.meta.cwd)}\n${diffText(diffLines(content))}`;
    default:
      return '';
  }
}
