const WEB = /^(?:https?:\/\/|mailto:)/i;
const SCHEME = /^[a-z][a-z\d+.-]+:/i;
const POSITION = /(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$/;
const FILE_NAME = /^(?:[a-z]:)?[\p{L}\d_@~.+\-/\\[\]]*\.[a-z][a-z\d]*$/iu;

export function isWebAddress(href: string): boolean {
  return WEB.test(href);
}

/** Only web addresses and local files are links. A network share would be contacted just by looking it up. */
export function isSafeLink(href: string): boolean {
  if (isWebAddress(href)) return true;
  const path = href.replace(/^file:\/\/(?=\/)/i, '').replace(POSITION, '');
  return /^[^\s#\p{Cc}]\P{Cc}*$/u.test(path) && !SCHEME.test(path) && !/^(?:[\\/]|%2f|%5c){2}/i.test(path);
}

/** Whether a code span names a file: `a.ts:3` and `src/a.ts` do, but `a.length` does not. */
export function isFileReference(code: string): boolean {
  const path = code.replace(POSITION, '');
  const isHostAndPort = /\.(?:com|org|net|io|dev|local):\d+$/.test(code);
  return (path !== code || /[\\/]/.test(path)) && !isHostAndPort && FILE_NAME.test(path) && isSafeLink(code);
}
