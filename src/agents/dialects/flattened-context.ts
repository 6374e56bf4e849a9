// Adapters that give a prompt's attachments to the model as text replay them as that text, one chunk for each.
import type { ThreadEvent } from '../../model/events.ts';
import type { Content } from '../../model/thread.ts';

const RESOURCE = /^[^\n]*\n<context ref="([^\n]+)">\n(.*)\n<\/context>$/s;
const PICTURE = /^\[@image\]\(data:(image\/[\w.+-]+);base64,([\w+/=]+)\)$/;
const LINK = /^\[@([^\n\]]+)\]\((\w+:\/\/\S+)\)$/;

export function restoreContext(event: ThreadEvent): ThreadEvent {
  if (event.type !== 'chunk' || event.role !== 'user' || event.content.type !== 'text') return event;
  return { ...event, content: contentOf(event.content.text) };
}

function contentOf(chunk: string): Content {
  const [, source, text = ''] = RESOURCE.exec(chunk) ?? [];
  if (source) return { type: 'resource', uri: source, text };
  const [, mimeType, data = ''] = PICTURE.exec(chunk) ?? [];
  if (mimeType) return { type: 'image', mimeType, data };
  const [, name, uri = ''] = LINK.exec(chunk) ?? [];
  return name ? { type: 'link', name, uri } : { type: 'text', text: chunk };
}
