// The skills that `parley.skills` names. A wrong entry is reported and leaves the others working.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../../model/failure.ts';
import { mask } from '../../model/mask.ts';
import { configFailure } from '../config/check.ts';
import type { Work } from '../install/tool.ts';
import { resolveLinks } from '../paths.ts';
import { readSkill, type Skill } from './skill.ts';
import { clone, folderOf, isGitUrl } from './sources.ts';

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;

export interface Library {
  /** In the order of the setting. Of two with one name, only the first. */
  skills: (Skill & { source: string })[];
  problems: string[];
}

export async function loadSkills(setting: unknown, work: Work): Promise<Library> {
  const skills = new Map<string, Library['skills'][number]>();
  const broken: string[] = [];
  const problems = await forEachEntry(setting, work, async (entry) => {
    const folder = await folderOf(entry, work);
    const files = await skillFiles(folder);
    if (files.length === 0) throw new Error('It holds no SKILL.md.');
    for (const file of files) {
      const skill = await readSkill(file).catch((error: unknown) => void broken.push(messageOf(error)));
      // A clone's own folder has no name worth showing.
      if (skill && isGitUrl(entry) && skill.name === path.basename(folder)) skill.name = repositoryName(entry);
      if (skill && !skills.has(skill.name)) skills.set(skill.name, { ...skill, source: mask(entry, []) });
    }
  });
  return { skills: [...skills.values()], problems: [...problems, ...broken] };
}

/** Fetches every git URL again. One that fails keeps its old clone. */
export async function updateSkills(setting: unknown, work: Work): Promise<{ updated: number; problems: string[] }> {
  let updated = 0;
  const problems = await forEachEntry(setting, work, async (entry) => {
    if (!isGitUrl(entry)) return;
    await clone(entry, work);
    updated++;
  });
  return { updated, problems };
}

export function skillNamed(name: string, { skills, problems }: Library): Skill {
  const skill = skills.find((other) => other.name === name);
  if (skill) return skill;
  const known =
    skills.length > 0 ? `There are: ${skills.map((other) => other.name).join(', ')}.` : 'parley.skills has none.';
  throw configFailure(`There is no skill "${name}".`, [known, ...problems].join(' '), ['openSettings']);
}

async function forEachEntry(setting: unknown, work: Work, use: (entry: string) => Promise<void>): Promise<string[]> {
  if (!Array.isArray(setting)) return ['parley.skills must be a list of folders and git URLs.'];
  const problems: string[] = [];
  for (const entry of setting) {
    try {
      if (typeof entry !== 'string') throw new Error('It must be a folder or a git URL.');
      await use(entry.trim());
    } catch (error) {
      work.signal.throwIfAborted();
      problems.push(mask(`parley.skills, ${JSON.stringify(entry)}: ${messageOf(error)}`, []));
    }
  }
  return problems;
}

/** Breadth first, through links, and never below a skill: what lies there is the skill's own. */
async function skillFiles(root: string): Promise<string[]> {
  if (/^skill\.md$/i.test(path.basename(root))) return [root];
  const files: string[] = [];
  const seen = new Set<string>();
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (seen.size === seen.add(await resolveLinks(folder).catch(() => root)).size) continue;
    if (seen.size > MAX_FOLDERS)
      throw new Error(`It has more than ${MAX_FOLDERS} folders. Name the one with the skills.`);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const own = entries.find(({ name }) => /^skill\.md$/i.test(name));
    if (own) files.push(path.join(folder, own.name));
    if (own || depth === MAX_DEPTH) continue;
    for (const entry of entries) {
      if (entry.isFile() || ['.git', 'node_modules'].includes(entry.name)) continue;
      queue.push({ folder: path.join(folder, entry.name), depth: depth + 1 });
    }
  }
  return files;
}

function repositoryName(url: string): string {
  return url.replace(/(\.git)?\/*(#.*)?$/, '').replace(/^.*[/:]/, '');
}
