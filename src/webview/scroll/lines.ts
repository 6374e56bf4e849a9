// Cuts text into pages of lines, and guesses how tall they are.

export const PAGE_LINES = 30;
/** A longer line is shown in pieces, since the browser lays out and the lexer scans a line as a whole. */
export const PAGE_CHARS = 4000;
export const LINE_HEIGHT = 19;

/** Where the line or piece of a line that starts at `from` ends, past its line feed. -1 if it may still grow. */
export function endOfPiece(text: string, from: number): number {
  const window = text.slice(from, from + PAGE_CHARS);
  const feed = window.indexOf('\n');
  if (feed >= 0) return from + feed + 1;
  if (window.length < PAGE_CHARS) return -1;
  const splitsPair = /[\ud800-\udbff]/.test(window.charAt(PAGE_CHARS - 1));
  return from + (window.lastIndexOf(' ') + 1 || PAGE_CHARS - Number(splitsPair));
}

/** Joined, the pages are the text. */
export function textPages(text: string): string[] {
  const pages: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    for (let lines = 0; lines < PAGE_LINES && end < text.length && end - start < PAGE_CHARS; lines++) {
      const next = endOfPiece(text, end);
      end = next < 0 ? text.length : next;
    }
    pages.push(text.slice(start, end));
  }
  return pages;
}

export function countLines(text: string): number {
  let lines = 0;
  for (let at = 0; at < text.length; lines++) at = text.indexOf('\n', at) + 1 || text.length;
  return lines;
}

export function codeHeight(text: string): number {
  return countLines(text) * LINE_HEIGHT;
}

export function proseHeight(text: string): number {
  const columns = 50;
  return Math.round(countLines(text) / 2 + text.length / columns) * LINE_HEIGHT;
}
