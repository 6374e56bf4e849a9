import { fileURLToPath } from 'node:url';
import type { ContentBlock, PromptCapabilities } from '@agentclientprotocol/sdk';
import type { Attachment, Content, Prompt } from '../../model/thread.ts';
import { fenced } from '../../model/transcript.ts';

export function fromBlock(block: ContentBlock): Content {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'image':
    case 'audio':
      return { type: block.type, mimeType: block.mimeType, data: block.data };
    case 'resource_link':
      return { type: 'link', name: block.title ?? block.name, uri: block.uri };
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return { type: 'resource', uri: resource.uri, text: resource.text };
      if (resource.mimeType?.startsWith('image/'))
        return { type: 'image', mimeType: resource.mimeType, data: resource.blob };
      return { type: 'link', name: resource.uri, uri: resource.uri };
    }
  }
}

export function textOf(blocks: ContentBlock[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

/** The user's words come first, because agents look for a slash command at the very start. */
export function toBlocks(
  { text, attachments }: Prompt,
  capabilities: PromptCapabilities,
  asText = false,
): ContentBlock[] {
  const blocks = attachments.map((attachment) => toBlock(attachment, capabilities, asText));
  return text ? [{ type: 'text', text }, ...blocks] : blocks;
}

function toBlock(
  { content, label }: Attachment,
  { embeddedContext }: PromptCapabilities,
  asText: boolean,
): ContentBlock {
  if (content.type === 'link' && asText)
    return { type: 'text', text: `\n\nAttached, for you to read: ${placeOf(content.uri)}` };
  if (content.type === 'link') return { type: 'resource_link', name: content.name, uri: content.uri };
  if (content.type === 'text') return { type: 'text', text: `\n\n${content.text}` };
  if (content.type !== 'resource') return content;
  if (embeddedContext && !asText) return { type: 'resource', resource: { uri: content.uri, text: content.text } };
  return { type: 'text', text: `\n\n${label} (${placeOf(content.uri)}):\n${fenced(content.text)}` };
}

/** A model's tools take paths, and a path has no percent escapes. */
function placeOf(uri: string): string {
  return uri.startsWith('file:///') ? fileURLToPath(uri) + new URL(uri).hash : uri;
}
