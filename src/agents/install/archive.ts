// Unpacks zip and tar archives. One that reaches outside its folder is refused whole.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { extract, ReadEntry } from 'tar';
import unbzip2 from 'unbzip2-stream';
import { openPromise } from 'yauzl';
import { isInside, resolveLinks } from '../paths.ts';

export const ARCHIVE_LIMITS = { bytes: 4 * 2 ** 30, entries: 200_000 };
const MAX_LINK_BYTES = 4096;

interface Target {
  folder: string;
  signal: AbortSignal;
  limits: typeof ARCHIVE_LIMITS;
  /** Counts an entry, and throws once there is too much or the user has cancelled. */
  admit: (size: number) => void;
  links: string[];
}

/** Formats by their first bytes, because a download's address need not end in an extension. */
const FORMATS: [start: string, unpack: (file: string, target: Target) => Promise<void>][] = [
  ['PK', unzip],
  ['\x1f\x8b', untar],
  ['BZh', untarBzip2],
];

/** Resolves to false, with nothing written, if `file` is no archive. */
export async function unpack(
  file: string,
  into: string,
  signal: AbortSignal,
  limits = ARCHIVE_LIMITS,
): Promise<boolean> {
  const head = (await buffer(createReadStream(file, { end: 511 }))).toString('latin1');
  const format = head.startsWith('ustar', 257) ? untar : FORMATS.find(([start]) => head.startsWith(start))?.[1];
  if (!format) return false;

  const folder = await resolveLinks(into);
  const used = { bytes: 0, entries: 0 };
  function admit(size: number): void {
    signal.throwIfAborted();
    if ((used.bytes += size) > limits.bytes || ++used.entries > limits.entries) throw tooLarge(limits);
  }
  const links: string[] = [];
  await format(file, { folder, signal, limits, admit, links });
  // Judged last, because one link can change where another leads.
  for (const link of links) await within(folder, link);
  return true;
}

/** The path of `name`, which must stay in `folder` with every link followed. */
export async function within(folder: string, name: string): Promise<string> {
  const file = path.resolve(folder, name);
  if (isInside(await resolveLinks(folder), await resolveLinks(file))) return file;
  throw new Error(`"${name}" leads outside the agent’s folder.`);
}

async function unzip(file: string, { folder, signal, admit, links }: Target): Promise<void> {
  // The library refuses absolute names and "..", and holds each entry to its declared size.
  const zip = await openPromise(file);
  const targets = new Map<string, string>();
  for await (const entry of zip.eachEntry()) {
    const { fileName, uncompressedSize } = entry;
    admit(uncompressedSize);
    const mode = entry.externalFileAttributes >>> 16;
    const place = path.join(folder, fileName);
    if (fileName.endsWith('/')) {
      await mkdir(place, { recursive: true });
    } else if ((mode & 0o170000) === 0o120000 && uncompressedSize <= MAX_LINK_BYTES) {
      targets.set(fileName, await text(await zip.openReadStreamPromise(entry)));
    } else {
      await mkdir(path.dirname(place), { recursive: true });
      const output = { mode: mode & 0o111 ? 0o755 : 0o644 };
      await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(place, output), { signal });
    }
  }
  // Links are made after all files, so no file is written through one.
  for (const [name, target] of targets) {
    await mkdir(await within(folder, path.dirname(name)), { recursive: true });
    await symlink(target, path.join(folder, name));
    links.push(name);
  }
}

async function untar(file: string, { folder, admit, links }: Target): Promise<void> {
  // Kept until the end rather than thrown, so that nothing is still being written when the folder is removed.
  let refusal: unknown;
  await extract({
    file,
    cwd: folder,
    preserveOwner: false,
    onwarn(_code, message, { entry }) {
      const subject = entry instanceof ReadEntry ? `"${entry.path}" in the archive` : 'The archive';
      refusal ??= new Error(`${subject} is refused: ${message}.`);
    },
    filter(name, stats) {
      const entry = stats as ReadEntry;
      try {
        admit(entry.size);
      } catch (error) {
        refusal ??= error;
      }
      if (entry.type === 'SymbolicLink') links.push(name);
      entry.mode &&= entry.mode & 0o755;
      return !refusal;
    },
  });
  if (refusal) throw refusal;
}

async function untarBzip2(file: string, target: Target): Promise<void> {
  const plain = `${file}.tar`;
  const output = createWriteStream(plain);
  const source = createReadStream(file).on('data', () => {
    if (output.bytesWritten > target.limits.bytes) source.destroy(tooLarge(target.limits));
  });
  await pipeline(source, unbzip2(), output, { signal: target.signal });
  await untar(plain, target);
  await rm(plain);
}

function tooLarge({ bytes, entries }: typeof ARCHIVE_LIMITS): Error {
  return new Error(`The archive holds more than ${bytes / 2 ** 20} MiB or ${entries} files.`);
}
