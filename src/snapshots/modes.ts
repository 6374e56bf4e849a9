// A git tree knows only whether a file is executable. A snapshot keeps the rest of the permission bits beside it.

export interface Modes {
  /** The bits that most of the folder's files have, and most of its executable ones. */
  file: number;
  executable: number;
  /** Path and bits of every other file. */
  others: [string, number][];
}

/** For a tree that comes with no modes. Windows has no permission bits but read-only. */
const STANDARD: Modes = { file: process.platform === 'win32' ? 0o666 : 0o644, executable: 0o755, others: [] };

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

/** `added` has null for a link. */
export function updateModes(last: Modes | undefined, removed: string[], added: Map<string, number | null>): Modes {
  const bits = [...added.values()].filter((mode) => mode !== null);
  const file = last?.file ?? commonest(bits.filter((mode) => !isExecutable(mode))) ?? STANDARD.file;
  const executable = last?.executable ?? commonest(bits.filter(isExecutable)) ?? STANDARD.executable;
  const others = new Map(last?.others);
  for (const [path, mode] of added) {
    if (mode === null || mode === file || mode === executable) others.delete(path);
    else others.set(path, mode);
  }
  for (const path of removed) if (!added.has(path)) others.delete(path);
  return { file, executable, others: [...others] };
}

export function modeLookup(modes = STANDARD): (path: string, executable: boolean) => number {
  const others = new Map(modes.others);
  return (path, executable) => {
    const usual = executable ? modes.executable : modes.file;
    const own = others.get(path) ?? usual;
    return isExecutable(own) === executable ? own : usual;
  };
}

function commonest(values: number[]): number | undefined {
  return [...Map.groupBy(values, (value) => value).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}
