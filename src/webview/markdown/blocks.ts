// Cuts Markdown into blocks, and long blocks into pages, that can each be lexed alone. It looks at a line once,
// so a growing text costs only its growth, and text that is out of sight is never lexed at all.
import { endOfPiece, PAGE_CHARS, PAGE_LINES } from '../scroll/lines.ts';
import { lex } from './lex.ts';

export interface Block {
  kind: 'prose' | 'list' | 'table' | 'fence';
  /** A fence's opening line, or a table's header and delimiter rows. */
  head: string;
  pages: string[];
  /** In a list, how many items come before each page. */
  itemsBefore: number[];
}

export interface Outline {
  blocks: Block[];
  /** The lines that define link references, which any block may use. */
  definitions: string;
}

const FENCE = /^( {0,3})(`{3,}(?!.*`)|~{3,})/;
const ITEM = /^( {0,3})(?:[-*+]|\d{1,9}([.)]))[ \t]+/;
const RULE = /^ {0,3}([-*_])[ \t]*(?:\1[ \t]*){2,}\n?$/;
const HEADING_OR_QUOTE = /^ {0,3}(?:#{1,6}\s|>)/;
const DELIMITER_ROW = /^ {0,3}[|:-][|:\- \t]*\n?$/;
const DEFINITION = /^ {0,3}\[[^\]]+\]:[ \t]*\S+(?:[ \t]+["'(].*["')])?[ \t]*\n?$/;

/** A page as it is lexed. One that starts among an item's sub-items is `nested`, and loses their margin. */
export function sourceOf({ kind, pages }: Block, page: string): { source: string; nested: boolean } {
  const margin = page.search(/\S/);
  const nested = kind === 'list' && margin > (pages[0]?.search(/\S/) ?? 0) + 1;
  return { source: nested ? page.replace(new RegExp(`^[ \\t]{0,${margin}}`, 'gm'), '') : page, nested };
}

class Cutter {
  closed: Block[] = [];
  open: Block | undefined;
  definitions = '';
  private previous = '\n';
  private pageLines = 0;
  private items = 0;
  private itemWasCut = false;
  /** In a list, the column at which the current item's content starts. */
  private contentColumn = 0;

  /** A copy to try an unfinished line on. */
  fork(): Cutter {
    const open = this.open && { ...this.open, pages: [...this.open.pages], itemsBefore: [...this.open.itemsBefore] };
    return Object.assign(new Cutter(), this, { closed: [], open });
  }

  take(line: string): void {
    if (!this.previous.endsWith('\n')) this.add(line, true);
    else if (this.open?.kind === 'fence') this.takeCode(line, this.open.head);
    else if (line.trim() !== '') this.takeText(line);
    else if (this.open?.kind === 'table') this.close();
    else if (this.open) this.add(line, false);
    this.previous = line;
  }

  /** A lone dash is far more often the start of an item than the underline of a heading, which would flash. */
  takeUnfinished(line: string): void {
    this.take(line === '-' && this.open?.kind === 'prose' ? '- ' : line);
  }

  private takeCode(line: string, head: string): void {
    const [, indent = '', marker = ''] = FENCE.exec(head) ?? [];
    const margin = line.search(/[^ ]|$/);
    if (margin < 4 && line.startsWith(marker, margin) && /^(`+|~+)$/.test(line.trim())) this.close();
    else this.add(line.slice(Math.min(margin, indent.length)), this.pageIsFull());
  }

  private takeText(line: string): void {
    const kind = this.open?.kind;
    const afterBlank = this.previous.trim() === '';
    const margin = line.startsWith('\t') ? 4 : line.search(/[^ ]/);
    if (kind === 'list' && margin >= this.contentColumn) return this.add(line, this.mayCutItem(line, margin));
    if (FENCE.test(line)) return this.start('fence', line);
    if (DEFINITION.test(line) && (afterBlank || DEFINITION.test(this.previous))) this.definitions += line;

    const isRule = RULE.test(line);
    const item = isRule ? null : ITEM.exec(line);
    // Only a list that starts at 1 may interrupt a paragraph.
    if (item && (kind !== 'prose' || afterBlank || !item[2] || parseInt(line) === 1)) return this.takeItem(line, item);
    if (kind === 'prose' && !afterBlank && DELIMITER_ROW.test(line) && this.startTable(line)) return;

    const interrupts = kind !== 'prose' && (isRule || HEADING_OR_QUOTE.test(line));
    if (!kind || interrupts || (afterBlank && (margin < 4 || kind === 'list'))) this.start('prose');
    this.add(line, this.open?.kind !== 'list' && this.pageIsFull());
  }

  private takeItem(line: string, [marker]: RegExpExecArray): void {
    const style = (text: string): string | undefined => /[-*+.)]/.exec(text)?.[0];
    if (this.open?.kind !== 'list' || style(this.open.pages[0] ?? '') !== style(marker)) this.start('list');
    this.contentColumn = marker.length;
    this.add(line, this.pageIsFull() || this.itemWasCut);
    this.itemWasCut = false;
    this.items++;
  }

  /** A very long item is cut between its own sub-items, though never inside its code. */
  private mayCutItem(line: string, margin: number): boolean {
    if (this.pageLines < PAGE_LINES * 4 || margin >= this.contentColumn + 4 || !ITEM.test(line.trimStart()))
      return false;
    const inCode = (this.open?.pages.at(-1)?.match(/^[ \t]*(?:```|~~~)/gm)?.length ?? 0) % 2 === 1;
    this.itemWasCut ||= !inCode;
    return !inCode;
  }

  private startTable(delimiter: string): boolean {
    const head = this.previous + delimiter;
    if (!this.open || lex(head)[0]?.type !== 'table') return false;
    const { pages } = this.open;
    const rest = pages.pop()?.slice(0, -this.previous.length);
    if (rest) pages.push(rest);
    if (pages.length === 0) this.open = undefined;
    this.start('table', head);
    return true;
  }

  private pageIsFull(): boolean {
    // A paragraph is cut later than other blocks, since the cut shows as a break.
    const lines = this.open?.kind === 'prose' ? PAGE_LINES * 4 : PAGE_LINES;
    return this.pageLines >= lines || (this.open?.pages.at(-1)?.length ?? 0) >= PAGE_CHARS * 2;
  }

  private add(line: string, onNewPage: boolean): void {
    if (!this.open) this.start('prose');
    const { pages, itemsBefore } = this.open as Block;
    if (onNewPage || pages.length === 0) {
      pages.push('');
      itemsBefore.push(this.items);
      this.pageLines = 0;
    }
    pages[pages.length - 1] += line;
    this.pageLines++;
  }

  private start(kind: Block['kind'], head = ''): void {
    this.close();
    this.open = { kind, head, pages: [], itemsBefore: [] };
    this.items = this.pageLines = 0;
  }

  private close(): void {
    if (this.open) this.closed.push(this.open);
    this.open = undefined;
  }
}

/** Outlines successive versions of a text. Finished blocks keep their identity from one to the next. */
export class Outliner {
  private cutter = new Cutter();
  private text = '';
  private unfinished = '';

  outline(text: string): Outline {
    // A comparison of slices is far quicker than `startsWith` on long text.
    const [known, added] = [text.slice(0, this.text.length), text.slice(this.text.length)];
    if (known !== this.text) return Object.assign(this, new Outliner()).outline(text);
    this.text = text;

    // A last carriage return may be half of a line end.
    const held = (this.unfinished + added).endsWith('\r') ? '\r' : '';
    const fresh = (this.unfinished + added).replace(/\r$/, '').replace(/\r\n?/g, '\n');
    let from = 0;
    for (let end; (end = endOfPiece(fresh, from)) >= 0; from = end) this.cutter.take(fresh.slice(from, end));
    this.unfinished = fresh.slice(from) + held;

    const trial = this.cutter.fork();
    if (from < fresh.length) trial.takeUnfinished(fresh.slice(from));
    const blocks = this.cutter.closed.concat(trial.closed, trial.open ?? []);
    return { blocks, definitions: trial.definitions };
  }
}
