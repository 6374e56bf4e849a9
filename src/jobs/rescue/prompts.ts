// Puts the prompts together. Their wording is in prompts/.
import { pathToFileURL } from 'node:url';
import type { Attachment, Prompt } from '../../model/thread.ts';
import { fenced } from '../../model/transcript.ts';
import { fill } from '../fill.ts';
import checkFailed from './prompts/check-failed.md';
import check from './prompts/check.md';
import inCopy from './prompts/in-copy.md';
import investigate from './prompts/investigate.md';
import message from './prompts/message.md';
import problem from './prompts/problem.md';
import rescue from './prompts/rescue.md';
import resume from './prompts/resume.md';
import type { RescueJob } from './rescue.ts';
import type { CommandResult } from './run-command.ts';

/** `folder` is where the agent works. No prompt starts with given text, which an agent might take for a command. */
export function firstPrompt(job: RescueJob, folder: string, attachments: Attachment[]): Prompt {
  const text = fill(problem, { problem: job.data.problem }).trim();
  return { text, attachments: [instructions(job, folder), ...placed(job, attachments)] };
}

/** It has the instructions again, since it may go to a new session or another agent. */
export function resumePrompt(
  job: RescueJob,
  folder: string,
  more: string | undefined,
  attachments: Attachment[],
): Prompt {
  return { ...firstPrompt(job, folder, attachments), text: paragraphs([resume, more]) };
}

export function messagePrompts(messages: string[]): string[] {
  return messages.map((text) => fill(message, { message: text }));
}

export function checkFailedPrompt(result: CommandResult, attempt: number, tries: number): string {
  const { command, output, ending } = result;
  const values = { command: fenced(command), output: fenced(output), ending, try: `${attempt}`, tries: `${tries}` };
  return fill(checkFailed, values);
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.flatMap((part) => (part ? [part.trim()] : [])).join('\n\n');
}

function instructions({ cwd: origin, data }: RescueJob, folder: string): Attachment {
  const text = paragraphs([
    data.place === 'locked' ? fill(investigate, { origin }) : rescue,
    data.place === 'copy' && fill(inCopy, { copy: folder, origin }),
    data.check && fill(check, { command: fenced(data.check) }),
  ]);
  return { id: 'instructions', label: 'Instructions', icon: 'tools', content: { type: 'text', text } };
}

/** Agents open the file that an attachment names. From a copy that would be the original, so it goes as plain text. */
function placed({ cwd, data }: RescueJob, attachments: Attachment[]): Attachment[] {
  if (data.place === 'tree') return attachments;
  return attachments.map((attachment) => {
    const { content } = attachment;
    if (content.type !== 'resource' && content.type !== 'link') return attachment;
    const place = content.uri.replace(`${pathToFileURL(cwd).href}/`, '');
    const text = content.type === 'link' ? `See ${place}` : `${place}:\n\n${fenced(content.text)}`;
    return { ...attachment, content: { type: 'text', text } };
  });
}
