// What the webview needs from the editor to colour code.
export type HighlightRequest = { type: 'needTheme' };
export type HighlightReply = { type: 'theme'; theme: unknown };
