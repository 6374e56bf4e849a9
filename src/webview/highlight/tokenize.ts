// Cuts code into tokens. The editor's TextMate grammars are finer, but take ten times as long to start.
import { all, createLowlight } from 'lowlight';
import { SCOPES, type TokenKind } from '../../model/highlighting.ts';

export interface Code {
  language: string;
  code: string;
  /** The lines that come before, which tell whether the code starts inside a comment or a string. */
  context: string;
}

export type Token = [text: string, kind?: TokenKind];

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** A longer line is minified or data, on which some patterns take the square of its length. */
const LONG_LINE = /^.{2000}/m;

// Themes set these keywords apart from the rest, where highlight.js has one kind for all.
const CONTROL = new Set(
  `as await break case catch continue default defer do done elif else end esac except export fi finally for foreach from
  if import loop match raise return switch then throw try unless until while with yield`.split(/\s+/),
);
const DECLARATIONS = new Set(
  'class const def enum fn fun func function interface lambda let struct trait type val var'.split(' '),
);

const lowlight = createLowlight(all);
lowlight.registerAlias({ xml: ['vue', 'svelte', 'astro'], json: ['jsonl', 'json5'], ini: ['env', 'conf'] });
// Agents label commands `shell`, which highlight.js reads as a session with prompts.
lowlight.register('shell', all.bash as (typeof all)[string]);

/** Joined, the tokens are the code. */
export function tokenize({ language, code, context }: Code): Token[] {
  if (!lowlight.registered(language) || LONG_LINE.test(code)) return [[code]];
  const lead = LONG_LINE.test(context) ? '' : context;
  const tokens: Token[] = [];
  let toSkip = lead.length;
  const visit = (node: Node, outer?: TokenKind): void => {
    if (node.type === 'element') {
      const own = kindOf(node.properties.className as string[]);
      // Outside a tag it is a key or a parameter, which light themes would otherwise paint red.
      const kind = own === 'attr' && outer !== 'tag' ? 'property' : (own ?? outer);
      for (const child of node.children) visit(child, kind);
    } else if (node.type === 'text') {
      const text = node.value.slice(Math.max(0, toSkip));
      toSkip -= node.value.length;
      if (text) tokens.push([text, outer === 'keyword' ? keywordKind(node.value) : outer]);
    }
  };
  for (const node of lowlight.highlight(language, lead + code, { prefix: '' }).children) visit(node);
  return tokens;
}

/** The classes of `title.class.inherited` are `title`, `class_` and `inherited__`. */
function kindOf([general, special]: string[]): TokenKind | undefined {
  return [`${general}.${special?.slice(0, -1)}`, general].find((kind): kind is TokenKind => `${kind}` in SCOPES);
}

function keywordKind(word: string): TokenKind {
  if (CONTROL.has(word)) return 'keyword.control';
  return DECLARATIONS.has(word) ? 'keyword.declaration' : 'keyword';
}
