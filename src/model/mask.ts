const MASK = '•••';
const SECRET_NAME = /key|token(?!s|_count)|secret|password|credential|authorization|cookie/i.source;
const STRING = /(?:[^"\\]|\\.)*/.source;

const PATTERNS: [RegExp, string][] = [
  // MCP servers' variables and headers, whatever they are called.
  [new RegExp(`("name":"[^"]{0,200}","value":")${STRING}`, 'g'), `$1${MASK}`],
  [new RegExp(`("[\\w-]{0,60}(?:${SECRET_NAME})[\\w-]{0,60}": ?")${STRING}`, 'gi'), `$1${MASK}`],
  [/\b(Bearer )[\w.~+/=-]{8,}/g, `$1${MASK}`],
  [/\b(?:sk-|AIza|ya29\.|gh[pousr]_|github_pat_)[\w.-]{16,}/g, MASK],
  [/(:\/\/[^\s/:@"]{1,200}:)[^\s/@"]{1,200}@/g, `$1${MASK}@`],
];

/** Hides the given values, as they are and as JSON spells them, and whatever else is shaped like a credential. */
export function mask(text: string, secrets: readonly string[]): string {
  const spellings = secrets.flatMap((secret) =>
    secret.length < 4 ? [] : [secret, JSON.stringify(secret).slice(1, -1)],
  );
  const known = spellings.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  return PATTERNS.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), known);
}
