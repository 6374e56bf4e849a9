// Reads the variables of a shell file without running it. What only a shell could work out is refused, not guessed.
import { configFailure } from '../config/check.ts';

const ASSIGNMENT = /^(?:(?:export|readonly|declare(?: -\w+)?)\s+)?([A-Za-z_]\w*)=(.*)$/;
const DEFAULTING = /^:\s+("?\$\{(\w+):?=.*)$/;
const CONTROL = /^(if|case|for|while|until|function|source|eval|unset|\.)\s|^\w+\s*\(\)/;
const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:\$\{[^{}]*\}|\\.|[^\s'"\\;&|<>()])+)/gy;
const TOKEN = /\\(.)|\$(\w+)|\$\{(\w+)(?::?[-=]([^{}$`'"\\]*))?\}|./g;

/** Empty for a variable that is not set, and undefined for one whose value is not known. */
type Lookup = (name: string) => string | undefined;

export interface Assigned {
  value: string;
  line: number;
}

/** The last value of each variable in `wanted`. `env` supplies those that the file uses and does not set. */
export function readAssignments(
  text: string,
  file: string,
  wanted: string[],
  env: Record<string, string | undefined>,
): Map<string, Assigned> {
  const values = new Map<string, string | undefined>();
  const found = new Map<string, Assigned>();
  const lookup: Lookup = (name) => (values.has(name) ? values.get(name) : (env[name] ?? ''));

  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const statement = raw.trim();
    if (statement.startsWith('#')) continue;
    const [, name, source] = ASSIGNMENT.exec(statement) ?? [];
    const [, expression, defaulted] = DEFAULTING.exec(statement) ?? [];
    const variable = name ?? defaulted;
    const value = variable && evaluate(source ?? expression ?? '', lookup);
    if (variable) values.set(variable, value);
    if (variable && value !== undefined) {
      if (wanted.includes(variable)) found.set(variable, { value, line: index + 1 });
    } else if (CONTROL.test(statement) || wanted.some((one) => statement.includes(one))) {
      const advice = 'Parley reads NAME="value" lines and never runs the file.';
      throw configFailure(`${file}, line ${index + 1}: this is not a plain assignment.`, advice);
    }
  }
  return found;
}

/** One word, then at most a comment. */
function evaluate(source: string, lookup: Lookup): string | undefined {
  const parts: (string | undefined)[] = [];
  let end = 0;
  for (const [whole, literal, quoted, bare = ''] of source.matchAll(PIECE)) {
    end += whole.length;
    if (literal !== undefined) parts.push(literal);
    else for (const token of (quoted ?? bare).matchAll(TOKEN)) parts.push(valueOf(token, quoted !== undefined, lookup));
  }
  return !parts.includes(undefined) && /^\s*;?(\s+#.*)?$/.test(source.slice(end)) ? parts.join('') : undefined;
}

function valueOf(
  [whole, escaped, plain, braced, fallback]: string[],
  inQuotes: boolean,
  lookup: Lookup,
): string | undefined {
  if (escaped) return inQuotes && !'$`"\\'.includes(escaped) ? whole : escaped;
  const name = plain ?? braced;
  if (!name) return whole === '$' || whole === '`' ? undefined : whole;
  const value = lookup(name);
  // The user's shell may have a variable that the editor lacks, so an empty one needs a default.
  return value === '' ? fallback : value;
}
