// Reads config files as people save them. A broken one fails with its file and line.
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { messageOf } from '../../model/failure.ts';
import { configFailure } from './check.ts';

/** A repository can make any file a link to one that never ends. */
const MAX_BYTES = 16 * 2 ** 20;

/** The file's text without a BOM, or undefined if there is no such file. */
export async function readText(file: string): Promise<string | undefined> {
  try {
    const bytes = await buffer(createReadStream(file, { end: MAX_BYTES }));
    if (bytes.length > MAX_BYTES) throw new Error(`It is larger than ${MAX_BYTES / 2 ** 20} MiB.`);
    return new TextDecoder().decode(bytes);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw configFailure(`${file} cannot be read.`, messageOf(error));
  }
}

/** For a format so lenient that it would not notice UTF-16. Every line ends in LF. */
export async function readPlainText(file: string): Promise<string | undefined> {
  const text = await readText(file);
  if (text?.includes('\0')) throw configFailure(`${file}, line 1: this is not UTF-8 text.`, 'Save the file as UTF-8.');
  return text?.replace(/\r\n?/g, '\n');
}

/** JSON with comments and trailing commas. A file with no value gives undefined. */
export function parseJsonc(text: string, file: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw broken(file, line, problem.toLowerCase());
}

export async function readJsonc(file: string): Promise<unknown> {
  return parseJsonc((await readText(file)) ?? '', file);
}

export async function readToml(file: string): Promise<Record<string, unknown>> {
  const text = (await readText(file)) ?? '';
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold a key.
    throw broken(file, error.line, error.message.replace(/^Invalid TOML document: |\n[^]*/g, ''));
  }
}

function broken(file: string, line: number, problem: string): Error {
  return configFailure(`${file}, line ${line}: ${problem}.`, 'Correct that line, and save the file as UTF-8.');
}
