// Archives from `{ name: text | { link } | { hardLink } }`, with whatever names a test gives.
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { ZipFile } from 'yazl';

export function tar(files) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(typeof content === 'string' ? content : '');
    const type = content.hardLink ? 'Link' : 'SymbolicLink';
    const link = typeof content === 'string' ? { type: 'File' } : { type, linkpath: content.link ?? content.hardLink };
    const header = new Header({ path, size: body.length, mode: 0o644, mtime: new Date(0), ...link });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tarGz = (files) => gzipSync(tar(files));

/** The library refuses a name that leaves the folder, so each goes in under a stand-in of the same length. */
export async function zip(files) {
  const archive = new ZipFile();
  const standIn = (name) => name.replaceAll('..', '%%').replace(/^\//, '%');
  for (const [name, content] of Object.entries(files)) {
    const isFile = typeof content === 'string';
    archive.addBuffer(Buffer.from(isFile ? content : content.link), standIn(name), {
      mode: isFile ? 0o100644 : 0o120777,
    });
  }
  archive.end();
  const bytes = (await buffer(archive.outputStream)).toString('latin1');
  return Buffer.from(
    Object.keys(files).reduce((text, name) => text.replaceAll(standIn(name), name), bytes),
    'latin1',
  );
}
