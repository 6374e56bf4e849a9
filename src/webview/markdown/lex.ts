import { decodeHTMLStrict } from 'entities/decode';
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked';

/** Finds no HTML, so tags stay in the text and the Markdown between them still counts. */
class TagBlindTokenizer extends Tokenizer {
  override html(): undefined {
    return undefined;
  }

  override tag(): undefined {
    return undefined;
  }

  override inlineText(source: string): Tokens.Text | undefined {
    const token = super.inlineText(source);
    // The lexer leaves named references to an HTML parser, which never sees this text.
    if (token) token.text = decodeHTMLStrict(token.text);
    return token;
  }
}

export function lex(source: string, definitions = ''): MarkedToken[] {
  const whole = definitions && source.includes(']') ? `${definitions}\n\n${source}` : source;
  try {
    const tokens = new Lexer({ gfm: true, tokenizer: new TagBlindTokenizer() }).lex(whole);
    return known(tokens).filter(({ type }) => type !== 'space' && type !== 'def');
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return [{ type: 'text', raw: source, text: source }];
  }
}

/** No extension is loaded, so every token is one of marked's own. */
export function known(tokens: Token[]): MarkedToken[] {
  return tokens as MarkedToken[];
}
