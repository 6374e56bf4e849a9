import { lineage } from '../../snapshots/snapshot.ts';
import type { Guideline } from './prompts.ts';
import type { ReadTexts } from './texts.ts';

/** In the order in which they get room. */
const NAMES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];
const MAX_CHARACTERS = 60_000;

/** The guidelines of each folder from the root down to the changed files, and a note for each that had to be cut. */
export async function readGuidelines(
  files: string[],
  read: ReadTexts,
): Promise<{ guidelines: Guideline[]; notes: string[] }> {
  const folders = [...new Set(files.flatMap((file) => lineage(file).slice(1)))].sort((a, b) => a.length - b.length);
  const paths = ['', ...folders.map((folder) => `${folder}/`)].flatMap((folder) => NAMES.map((name) => folder + name));
  const texts = await read(paths);
  const guidelines: Guideline[] = [];
  const notes: string[] = [];
  const seen = new Set<string>();
  let room = MAX_CHARACTERS;
  for (const file of paths) {
    const text = texts.get(file)?.trim();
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
