import fs from 'node:fs/promises';
import path from 'node:path';

const MAX_LINKS = 40;

/** Where a path really leads, even if its last parts do not exist yet or a link in it dangles. */
export async function resolveLinks(file: string, links = 0): Promise<string> {
  try {
    return await fs.realpath(file);
  } catch {
    const parent = path.dirname(file);
    if (parent === file) return file;
    const place = path.join(await resolveLinks(parent, links), path.basename(file));
    const target = await fs.readlink(place).catch(() => undefined);
    // After a missing folder and "..", the rest may exist again.
    if (target === undefined) return fs.realpath(place).catch(() => place);
    if (links >= MAX_LINKS) throw new Error(`${file} is a loop of links.`);
    return resolveLinks(absolute(path.dirname(place), target), links + 1);
  }
}

/** Unlike `path.resolve`, leaves ".." in place: after a link it means something else than its spelling says. */
export function absolute(cwd: string, file: string): string {
  return path.isAbsolute(file) ? file : `${cwd}${path.sep}${file}`;
}

/** Whether `file` is `folder` or lies below it. Resolve the links in both first. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Where `file` is once `from` has become `to`. Undefined if that move does not take it along. */
export function movedTo(file: string, from: string, to: string): string | undefined {
  return isInside(from, file) ? path.join(to, path.relative(from, file)) : undefined;
}

/** The other folders of a workspace, if `cwd` is one of them. A session from elsewhere gets none. */
export function foldersBeside(cwd: string, workspace: string[]): string[] {
  return workspace.includes(cwd) ? workspace.filter((folder) => folder !== cwd) : [];
}

export function withSlashes(file: string): string {
  return file.replaceAll(path.sep, '/');
}
