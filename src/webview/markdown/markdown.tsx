import type { Tokens } from 'marked';
import { Component, type ComponentChildren, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { codeHeight, proseHeight } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { type Block, Outliner, sourceOf } from './blocks.ts';
import { CodeBlock } from './code-block.tsx';
import { lex } from './lex.ts';
import { blockText, cellsText, pageText } from './plain-text.ts';
import { renderRow, renderTokens, Table } from './tokens.tsx';

const BLOCKS_PER_PAGE = 4;
const BLOCK_SPACING = 8;

interface BlockProps {
  block: Block;
  definitions: string;
}

export function Markdown({ text }: { text: string }): VNode {
  const outliner = useMemo(() => new Outliner(), []);
  const { blocks, definitions } = useMemo(() => outliner.outline(text), [text]);
  return (
    <div class="markdown">
      <Paged
        // A new definition can turn text in any finished block into a link.
        key={definitions}
        pages={inPagesOf(BLOCKS_PER_PAGE, blocks)}
        seenFrom="end"
        height={(page) => page.reduce((sum, block) => sum + blockHeight(block), 0)}
        text={(page) => page.map((block) => blockText(block, definitions)).join('')}
      >
        {(page) => page.map((block) => <BlockView block={block} definitions={definitions} />)}
      </Paged>
    </div>
  );
}

function blockHeight({ kind, pages }: Block): number {
  const height = kind === 'fence' ? codeHeight : proseHeight;
  return pages.length * height(pages[0] ?? '') + BLOCK_SPACING;
}

class BlockView extends Component<BlockProps> {
  override shouldComponentUpdate({ block }: BlockProps): boolean {
    return block !== this.props.block;
  }

  override render(): VNode {
    const { block } = this.props;
    if (block.kind === 'fence') return <CodeBlock label={block.head.replace(/^[ `~]+/, '')} pages={block.pages} />;
    return block.kind === 'table' ? <TableBlock {...this.props} /> : <TextBlock {...this.props} />;
  }
}

function TextBlock({ block, definitions }: BlockProps): VNode {
  const { kind, pages, itemsBefore } = block;
  const renderPage = (page: string, index: number): ComponentChildren => {
    const { source, nested } = sourceOf(block, page);
    const tokens = lex(source, definitions);
    if (nested) return <div class="sub-items">{renderTokens(tokens)}</div>;
    // A list's later pages go on counting, whatever numbers their source has.
    if (kind === 'list' && tokens[0]?.type === 'list')
      tokens[0].start = parseInt(pages[0] ?? '') + (itemsBefore[index] ?? 0);
    return renderTokens(tokens);
  };
  return (
    <div class="block">
      <Paged pages={pages} seenFrom="end" height={proseHeight} text={(page) => pageText(block, page, definitions)}>
        {renderPage}
      </Paged>
    </div>
  );
}

function TableBlock({ block: { head, pages }, definitions }: BlockProps): VNode {
  const header = useMemo(() => (lex(head, definitions)[0] as Tokens.Table).header, [head]);
  const rowsOf = (page: string): Tokens.TableCell[][] => {
    const [table, ...rest] = lex(head + page, definitions);
    const rows = table?.type === 'table' ? table.rows : [];
    // What the lexer does not take for a row is still shown.
    return rest.length > 0 ? [...rows, [{ text: '', tokens: rest, header: false, align: null }]] : rows;
  };
  return (
    <Table header={header}>
      <Paged
        key={head}
        tag="tbody"
        pages={pages}
        seenFrom="end"
        height={(page) => codeHeight(page) * 1.5}
        text={(page) => rowsOf(page).map(cellsText).join('')}
      >
        {(page) => rowsOf(page).map(renderRow)}
      </Paged>
    </Table>
  );
}
