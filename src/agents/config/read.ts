// Reads config files as people save them. A broken one fails with its file and line.
import { readFile } from 'node:fs/promises';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { messageOf } from '../../model/failure.ts';
import { configFailure } from './check.ts';

export { checked, configFailure, isRecord } from './check.ts';

/** The file's text without a BOM, or undefined if there is no such file. */
export async function readText(file: string): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw configFailure(`${file} cannot be read.`, messageOf(error));
  }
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
