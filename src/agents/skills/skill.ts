// A skill is a folder with a SKILL.md. It travels in the prompt, so it works with agents that know nothing of skills.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Attachment } from '../../model/thread.ts';
import { fenced } from '../../model/transcript.ts';
import { readPlainText, readText } from '../config/read.ts';
import { isInside, resolveLinks } from '../paths.ts';

/** For SKILL.md, and again for the files that go with it. Every byte is billed as input. */
const MAX_BYTES = 256 * 1024;

export interface Skill {
  name: string;
  description: string;
  /** The path of its SKILL.md. */
  file: string;
  instructions: string;
}

export async function readSkill(file: string): Promise<Skill> {
  if (!/\.md$/i.test(await resolveLinks(file))) throw new Error(`${file} is a link to something other than Markdown.`);
  if ((await stat(file)).size > MAX_BYTES) throw new Error(`${file} is larger than ${MAX_BYTES / 1024} KiB.`);
  return parseSkill((await readPlainText(file)) ?? '', file);
}

export function parseSkill(text: string, file: string): Skill {
  const whole = text.replace(/\r\n?/g, '\n').trim();
  const [front = '', header = ''] = /^---[ \t]*\n([^]*?\n)??---[ \t]*(?:\n|$)/.exec(whole) ?? [];
  const name = field(header, 'name') || path.basename(path.dirname(file));
  return { name, description: field(header, 'description'), file, instructions: whole.slice(front.length).trim() };
}

/** More lenient than YAML: descriptions often hold an unquoted colon, which the agents accept too. */
function field(header: string, key: string): string {
  const value = new RegExp(`^${key}:(.*(?:\\n+[ \\t].*)*)`, 'm').exec(header)?.[1] ?? '';
  const folded = value.replace(/^\s*[>|][+-]?\s/, '').replace(/\s+/g, ' ');
  return folded.trim().replace(/^(["'])(.*)\1$/, '$2');
}

/** With `inline`, the text files that the instructions name go too, for an agent that cannot read the skill's folder. */
export async function attachmentOf(skill: Skill, inline = false): Promise<Attachment> {
  const { name, file, instructions } = skill;
  const folder = path.dirname(file);
  const parts = [
    `Follow the skill "${name}" for this task.${inline ? '' : ` Paths in it are relative to ${folder}.`}`,
    fenced(instructions),
    ...(inline ? await namedFiles(await resolveLinks(folder), instructions) : []),
  ];
  return {
    id: `skill:${file}`,
    label: name,
    icon: 'mortar-board',
    content: { type: 'text', text: parts.join('\n\n') },
  };
}

async function namedFiles(folder: string, instructions: string): Promise<string[]> {
  const parts: string[] = [];
  let left = MAX_BYTES;
  const words = (instructions.match(/[\p{L}\p{M}\p{N}_./-]+/gu) ?? []).map((word) => word.replace(/^\.\/|\.$/g, ''));
  for (const name of new Set(words.filter((word) => /\.(md|txt)$/i.test(word) && !/^skill\.md$/i.test(word)))) {
    const file = await resolveLinks(path.join(folder, name));
    const stats = isInside(folder, file) ? await stat(file).catch(() => undefined) : undefined;
    if (!stats?.isFile()) continue;
    if (stats.size > left) {
      parts.push(`The skill’s file ${name} is too large to include.`);
    } else {
      left -= stats.size;
      parts.push(`The skill’s file ${name}:\n${fenced((await readText(file)) ?? '')}`);
    }
  }
  return parts;
}
