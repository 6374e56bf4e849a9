// Builds elements from marked's tokens. Agent text only ever becomes text nodes.
import type { MarkedToken, Token, Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { Icon } from '../controls.tsx';
import { textPages } from '../scroll/lines.ts';
import { CodeBlock } from './code-block.tsx';
import { known } from './lex.ts';
import { Link } from './link.tsx';
import { isFileReference } from './links.ts';

const EMBEDDED_IMAGE = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

export function renderTokens(tokens: Token[]): ComponentChildren[] {
  return known(tokens).map(renderToken);
}

function renderToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'text':
      return token.tokens ? renderTokens(token.tokens) : token.text;
    case 'paragraph':
      return <p>{renderTokens(token.tokens)}</p>;
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return h(token.type, null, renderTokens(token.tokens));
    case 'heading':
      // Agents pick levels for their size, so the outline that a screen reader gets is flat.
      return h(`h${token.depth}`, { role: 'heading', 'aria-level': 2 }, renderTokens(token.tokens));
    case 'codespan': {
      const code = <code>{token.text}</code>;
      return isFileReference(token.text) ? <Link href={token.text}>{code}</Link> : code;
    }
    case 'link':
      return <Link href={token.href}>{renderTokens(token.tokens)}</Link>;
    case 'image':
      if (EMBEDDED_IMAGE.test(token.href)) return <img src={token.href} alt={token.text} />;
      // Fetching an image would tell its server whatever the agent put in the address.
      return (
        <Link href={token.href}>
          <Icon name="file-media" /> {token.text || token.href}
        </Link>
      );
    case 'code':
      return <CodeBlock label={token.lang ?? ''} pages={textPages(token.text)} />;
    case 'list':
      return renderList(token);
    case 'checkbox':
      return <Icon name={token.checked ? 'pass' : 'circle-large'} label={token.checked ? 'Done' : 'To do'} />;
    case 'table':
      return (
        <Table header={token.header}>
          <tbody>{token.rows.map(renderRow)}</tbody>
        </Table>
      );
    case 'br':
    case 'hr':
      return h(token.type, null);
    case 'space':
    case 'def':
      return null;
    default:
      return token.text;
  }
}

function renderList({ ordered, start, items }: Tokens.List): VNode {
  const rows = items.map((item) => <li class={item.task ? 'task' : undefined}>{renderTokens(item.tokens)}</li>);
  if (!ordered) return <ul>{rows}</ul>;
  const digits = String(Number(start) + items.length - 1).length;
  return (
    <ol start={Number(start)} style={{ paddingInlineStart: `max(24px, ${digits + 1.2}ch)` }}>
      {rows}
    </ol>
  );
}

export function renderRow(cells: Tokens.TableCell[]): VNode {
  return (
    <tr>
      {cells.map(({ header, text, align, tokens }) =>
        h(header && text ? 'th' : 'td', { class: align ?? undefined }, renderTokens(tokens)),
      )}
    </tr>
  );
}

export function Table({ header, children }: { header: Tokens.TableCell[]; children: ComponentChildren }): VNode {
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{renderRow(header)}</thead>
        {children}
      </table>
    </div>
  );
}
