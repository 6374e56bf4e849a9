import { EncodedTokenMetadata, type IGrammar, INITIAL, type StateStack } from 'shiki/textmate';
import type { Span } from './protocol.ts';

/** Longer lines are minified or data, and stay plain. */
const MAX_LINE = 2000;
const LINE_TIME_LIMIT_MS = 500;
const MAX_REMEMBERED_LINES = 20_000;

interface Line {
  tokens: Uint32Array;
  end: StateStack;
  /** The lines that have been seen to follow, so that code which has grown costs only its new lines. */
  next: Map<string, Line>;
}

/** Colours code in one language. */
export class Tokenizer {
  private start: Line = { tokens: new Uint32Array(), end: INITIAL, next: new Map() };
  private remembered = 0;

  constructor(private readonly grammar: IGrammar) {}

  /** `colourOf` turns an index in the theme's colour map into a span's colour. */
  spans(context: string, code: string, colourOf: (index: number) => string): Span[] {
    if (this.remembered > MAX_REMEMBERED_LINES) {
      this.start.next.clear();
      this.remembered = 0;
    }
    const spans: Span[] = [];
    let line = linesOf(context).reduce((previous, text) => this.after(previous, text), this.start);
    for (const text of linesOf(code)) {
      line = this.after(line, text);
      const { tokens } = line;
      for (let at = 0; at < tokens.length; at += 2) {
        const metadata = tokens[at + 1] as number;
        extend(spans, {
          text: text.slice(tokens[at], tokens[at + 2]),
          colour: colourOf(EncodedTokenMetadata.getForeground(metadata)),
          font: Math.max(0, EncodedTokenMetadata.getFontStyle(metadata)),
        });
      }
    }
    return spans;
  }

  private after(previous: Line, text: string): Line {
    let line = previous.next.get(text);
    if (!line) {
      const { tokens, ruleStack } =
        text.length > MAX_LINE
          ? { tokens: Uint32Array.of(0, 0), ruleStack: previous.end }
          : this.grammar.tokenizeLine2(text.replace(/\n$/, ''), previous.end, LINE_TIME_LIMIT_MS);
      line = { tokens, end: ruleStack, next: new Map() };
      previous.next.set(text, line);
      this.remembered++;
    }
    return line;
  }
}

function linesOf(code: string): string[] {
  return code ? code.split(/(?<=\n)/) : [];
}

/** Joins what looks the same, since every span is an element to lay out. */
function extend(spans: Span[], span: Span): void {
  const last = spans.at(-1);
  const looksSame = last?.font === span.font && (last.colour === span.colour || span.text.trim() === '');
  if (last && looksSame) last.text += span.text;
  else spans.push(span);
}
