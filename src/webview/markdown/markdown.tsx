import type { Tokens } from 'marked';
import { Component, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { codeHeight, proseHeight } from '../scroll/lines.ts';
import { inPagesOf, Paged } from '../scroll/paged.tsx';
import { type Block, Outliner } from './blocks.ts';
import { CodeBlock } from './code-block.tsx';
import { lex } from './lex.ts';
import { blockText, cellsText, tokensText } from './plain-text.ts';
import { renderList, renderRow, renderTokens, Table } from './tokens.tsx';

const BLOCKS_PER_PAGE = 4;
const BLOCK_SPACING = 12;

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

function TextBlock({ block: { kind, pages, itemsBefore }, definitions }: BlockProps): VNode {
  const firstNumber = kind === 'list' ? parseInt(pages[0] ?? '') : NaN;
  const renderPage = (page: string, index: number): VNode => {
    const [first, ...rest] = lex(page, definitions);
    // A list's later pages go on counting, whatever numbers their source has.
    const renumber = first?.type === 'list' && !Number.isNaN(firstNumber);
    return (
      <>
        {renumber
          ? renderList({ ...first, start: firstNumber + (itemsBefore[index] ?? 0) })
          : renderTokens(first ? [first] : [])}
        {renderTokens(rest)}
      </>
    );
  };
  return (
    <div class="block">
      <Paged pages={pages} seenFrom="end" height={proseHeight} text={(page) => tokensText(lex(page, definitions))}>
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
