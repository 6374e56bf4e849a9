// Puts the prompts together. Their wording is in prompts/.
import { fenced } from '../../model/transcript.ts';
import { fill } from '../fill.ts';
import checkFailed from './prompts/check-failed.md';
import check from './prompts/check.md';
import inCopy from './prompts/in-copy.md';
import investigate from './prompts/investigate.md';
import problem from './prompts/problem.md';
import rescue from './prompts/rescue.md';
import resume from './prompts/resume.md';
import type { RescueJob } from './rescue.ts';
import type { CommandResult } from './run-command.ts';

/** `folder` is where the agent works. */
export function firstPrompt({ cwd: origin, data }: RescueJob, folder: string): string {
  return paragraphs([
    data.place === 'locked' ? fill(investigate, { origin }) : rescue,
    data.place === 'copy' && fill(inCopy, { copy: folder, origin }),
    checkNote(data.check),
    fill(problem, { problem: data.problem }),
  ]);
}

export function resumePrompt({ data }: RescueJob, more: string | undefined): string {
  return paragraphs([resume, checkNote(data.check), more]);
}

export function checkFailedPrompt(result: CommandResult, attempt: number, tries: number): string {
  const { command, output, ending } = result;
  const values = { command: fenced(command), output: fenced(output), ending, try: `${attempt}`, tries: `${tries}` };
  return fill(checkFailed, values).trim();
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.flatMap((part) => (part ? [part.trim()] : [])).join('\n\n');
}

function checkNote(command: string | undefined): string | undefined {
  return command && fill(check, { command: fenced(command) });
}
