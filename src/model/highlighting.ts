// What the webview needs from the editor to colour code: TextMate themes and grammars.

export interface ThemeRule {
  scope?: string | string[];
  settings: { foreground?: string; fontStyle?: string };
}

export interface Grammar {
  scopeName: string;
}

export type HighlightRequest =
  /** `id` is the theme's name in the `workbench.colorTheme` setting. */
  | { type: 'needTheme'; id: string }
  /** `language` is a fence's label or a file extension. */
  | { type: 'needGrammars'; language: string };

/** A remote extension host may not see the editor's themes and grammars, and then answers with none. */
export type HighlightReply =
  | { type: 'theme'; id: string; rules: ThemeRule[] }
  /** The language's own grammar comes first, then those that it embeds. */
  | { type: 'grammars'; language: string; grammars: Grammar[] };
