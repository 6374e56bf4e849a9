// The text that Markdown shows once rendered, for find and for screen readers.
import type { Token } from 'marked';
import { type Block, Outliner, sourceOf } from './blocks.ts';
import { known, lex } from './lex.ts';

export function plainText(markdown: string): string {
  const { blocks, definitions } = new Outliner().outline(markdown);
  return blocks.map((block) => blockText(block, definitions)).join('');
}

export function blockText(block: Block, definitions: string): string {
  const { kind, head, pages } = block;
  if (kind === 'fence') return `${pages.join('')}\n`;
  if (kind === 'table') return tokensText(lex(head + pages.join(''), definitions));
  return pages.map((page) => pageText(block, page, definitions)).join('');
}

export function pageText(block: Block, page: string, definitions: string): string {
  return tokensText(lex(sourceOf(block, page).source, definitions));
}

function tokensText(tokens: Token[]): string {
  let text = '';
  for (const token of known(tokens)) {
    if (token.type === 'list') text += tokensText(token.items);
    else if (token.type === 'table') text += [token.header, ...token.rows].map(cellsText).join('');
    else if (token.type === 'image') text += token.text || token.href;
    else if ('tokens' in token && token.tokens) text += tokensText(token.tokens);
    else if ('text' in token) text += token.text;
    if (/^(?:paragraph|heading|code|list_item|br)$/.test(token.type)) text += '\n';
  }
  return text;
}

export function cellsText(cells: { tokens: Token[] }[]): string {
  return cells.map(({ tokens }) => `${tokensText(tokens)}\n`).join('');
}
