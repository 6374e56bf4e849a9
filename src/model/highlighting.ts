// Code is cut into tokens by highlight.js, and takes the colours that the editor's theme gives to their like.

/** For each kind of token, the TextMate scope that the editor's own grammars would give it. */
export const SCOPES = {
  keyword: 'keyword.other',
  'keyword.control': 'keyword.control',
  'keyword.declaration': 'storage.type',
  operator: 'keyword.operator',
  literal: 'constant.language',
  number: 'constant.numeric',
  symbol: 'constant.other.symbol',
  string: 'string.quoted',
  regexp: 'string.regexp',
  'char.escape': 'constant.character.escape',
  subst: 'meta.template.expression',
  comment: 'comment.line',
  doctag: 'storage.type.class.jsdoc',
  meta: 'meta.preprocessor',
  type: 'support.type',
  built_in: 'support.function',
  title: 'entity.name.function',
  'title.class': 'entity.name.type.class',
  variable: 'variable.other',
  'variable.language': 'variable.language',
  'variable.constant': 'variable.other.constant',
  'template-variable': 'variable.other',
  params: 'variable.parameter',
  property: 'variable.other.property',
  attr: 'entity.other.attribute-name',
  attribute: 'support.type.property-name',
  tag: 'punctuation.definition.tag',
  name: 'entity.name.tag',
  'selector-tag': 'entity.name.tag.css',
  'selector-id': 'entity.other.attribute-name.id.css',
  'selector-class': 'entity.other.attribute-name.class.css',
  'selector-pseudo': 'entity.other.attribute-name.pseudo-class.css',
  section: 'markup.heading',
  bullet: 'punctuation.definition.list.begin.markdown',
  code: 'markup.inline.raw',
  emphasis: 'markup.italic',
  strong: 'markup.bold',
  link: 'markup.underline.link',
  quote: 'markup.quote',
  addition: 'markup.inserted',
  deletion: 'markup.deleted',
} as const;

export type TokenKind = keyof typeof SCOPES;

/** CSS properties for each kind that the theme sets apart from plain text. */
export type Palette = Partial<Record<TokenKind, Record<string, string>>>;

/** `theme` is the name in the `workbench.colorTheme` setting. */
export interface PaletteRequest {
  type: 'needPalette';
  theme: string;
  dark: boolean;
}

export interface PaletteReply {
  type: 'palette';
  theme: string;
  palette: Palette;
}
