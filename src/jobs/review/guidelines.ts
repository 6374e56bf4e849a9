import { onLoan } from '../../snapshots/objects.ts';
import type { Subject } from '../../snapshots/review-target.ts';
import { lineage } from '../../snapshots/snapshot.ts';
import type { Store } from '../../snapshots/store.ts';
import type { Guideline } from './prompts.ts';
import { type Decode, type ReadTexts, textReader } from './texts.ts';

/** In the order in which they get room. */
const NAMES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];
const MAX_CHARACTERS = 60_000;

/** Where the folder is only a part of its repository, the guidelines above it. Their paths start with a slash. */
export async function guidelinesAbove(store: Store, { base }: Subject, decode: Decode): Promise<Map<string, string>> {
  if (!base?.repository.prefix) return new Map();
  const { root, prefix, objects } = base.repository;
  const whole = { ...store, folder: root, git: store.git.in(store.dir, onLoan(objects)) };
  const texts = await textReader(whole, base.commit, decode)(pathsAbove([prefix.slice(0, -1)]));
  return new Map(Array.from(texts, ([path, text]) => [`/${path}`, text]));
}

function pathsAbove(files: string[]): string[] {
  const folders = [...new Set(files.flatMap((file) => lineage(file).slice(1)))].sort((a, b) => a.length - b.length);
  return ['', ...folders.map((folder) => `${folder}/`)].flatMap((folder) => NAMES.map((name) => folder + name));
}

/** The guidelines of each folder from the root down to the changed files, and a note for each that had to be cut. */
export async function readGuidelines(
  files: string[],
  read: ReadTexts,
  above = new Map<string, string>(),
): Promise<{ guidelines: Guideline[]; notes: string[] }> {
  const texts = [...above, ...(await read(pathsAbove(files)))];
  const guidelines: Guideline[] = [];
  const notes: string[] = [];
  const seen = new Set<string>();
  let room = MAX_CHARACTERS;
  for (const [file, whole] of texts) {
    const text = whole.trim();
    const inFolder = `${file.slice(0, file.lastIndexOf('/') + 1)}\0${text}`;
    if (!text || seen.has(inFolder)) continue;
    seen.add(inFolder);
    if (text.length > room) notes.push(`The guidelines are too long for a prompt, so ${file} was not given in full.`);
    guidelines.push({
      file,
      text: text.length > room ? `${text.slice(0, room)}\n\n(Cut here. Read the file for the rest.)` : text,
    });
    room = Math.max(0, room - text.length);
  }
  return { guidelines, notes };
}
