import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, mkdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { unpack, within } from './archive.ts';
import { download } from './download.ts';
import type { Source } from './release.ts';
import type { Work } from './tool.ts';

const MAX_DOWNLOAD = 2 * 2 ** 30;
/** In hex: a script, ELF, Windows, Mach-O and universal Mach-O. A sign-in page of a network is none of them. */
const PROGRAM_START = /^(2321|7f454c46|4d5a|c[ef]faedfe|cafebab[ef])/;

/** Downloads an archive or a bare program into `folder`, and returns the program's path. */
export async function installBinary(
  { archive, cmd, sha256 }: Extract<Source, { kind: 'binary' }>,
  folder: string,
  { signal, progress }: Work,
): Promise<string> {
  const [file, files] = [path.join(folder, 'download'), path.join(folder, 'files')];
  const name = cmd.replaceAll('\\', '/');
  await mkdir(files);
  await within(files, name);

  const megabytes = (bytes: number): number => Math.ceil(bytes / 1e6);
  const body = download(archive, MAX_DOWNLOAD, signal, (bytes, total) =>
    progress?.(`Downloading ${megabytes(bytes)}${total >= bytes ? ` of ${megabytes(total)}` : ''} MB`),
  );
  await pipeline(body, createWriteStream(file), { signal });
  if (sha256 !== undefined) await verify(file, sha256);

  progress?.('Unpacking');
  const unpacked = await unpack(file, files, signal);
  const program = await within(files, name);
  if (unpacked) await rm(file);
  else await moveProgram(file, program);
  if (!(await stat(program).catch(() => undefined))?.isFile()) throw new Error(`The archive has no "${cmd}".`);
  await chmod(program, 0o755);
  return program;
}

async function verify(file: string, expected: string): Promise<void> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  const actual = hash.digest('hex');
  if (actual === expected.toLowerCase()) return;
  throw new Error(`The download’s SHA-256 checksum is ${actual}, but the registry lists ${expected}.`);
}

async function moveProgram(file: string, program: string): Promise<void> {
  if (!PROGRAM_START.test((await buffer(createReadStream(file, { end: 3 }))).toString('hex'))) {
    throw new Error('The download is neither a program nor a zip, tar, tar.gz or tar.bz2 archive.');
  }
  await mkdir(path.dirname(program), { recursive: true });
  await rename(file, program);
}
