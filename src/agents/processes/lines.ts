import type { Readable } from 'node:stream';

/**
 * Calls `onLine` for each line, and `onOverflow` in place of one longer than `limit`.
 * Node's readline has no limit and also breaks at U+2028, which JSON may hold; split2 is quadratic in a line's length.
 */
export function readLines(
  stream: Readable,
  limit: number,
  onLine: (line: string) => void,
  onOverflow: () => void,
): void {
  let open: string | undefined = '';
  const add = (piece: string): void => {
    if (open === undefined) return;
    open = open.length + piece.length > limit ? undefined : open + piece;
    if (open === undefined) onOverflow();
  };
  const close = (): void => {
    const line = open?.trim();
    open = '';
    if (line) onLine(line);
  };
  stream.setEncoding('utf8').on('end', close);
  stream.on('data', (chunk: string) => {
    for (const [n, piece] of chunk.split('\n').entries()) {
      if (n > 0) close();
      add(piece);
    }
  });
}
