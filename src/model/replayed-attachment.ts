import type { Attachment, Content, Diff } from './thread.ts';

export type AttachedContent = Exclude<Content, Diff | { type: 'text' }>;

/** The chip for a part of a user's message that an agent replays. `position` tells apart those that have no address. */
export function replayedAttachment(content: AttachedContent, position: number): Attachment {
  if (content.type === 'link') return { id: content.uri, label: content.name, icon: 'link', content };
  if (content.type === 'resource') return { id: content.uri, label: nameOf(content.uri), icon: 'file', content };
  return { id: `${position}`, label: content.type === 'image' ? 'Image' : 'Audio', icon: 'file-media', content };
}

function nameOf(uri: string): string {
  const name = uri.slice(uri.lastIndexOf('/') + 1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
