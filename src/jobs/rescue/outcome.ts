import { describeFailure } from '../../model/failure.ts';
import { fenced } from '../../model/transcript.ts';
import type { Reply } from '../ask.ts';
import type { Outcome } from '../job.ts';
import { paragraphs } from './prompts.ts';
import type { RescueRun } from './rescue.ts';

/** `summary` says what came of the work, and `notes` are Markdown to go after the agent's own report. */
export function outcomeOf({ context }: RescueRun, reply: Reply, summary: string, notes: string[]): Outcome {
  const { text, failure } = reply;
  if (context.signal.aborted)
    return { state: 'cancelled', summary: `Cancelled. ${summary}`.trim(), result: paragraphs([text, ...notes]) };
  if (failure) {
    const { detail, ...brief } = failure;
    const result = paragraphs([`**${describeFailure(brief)}**`, detail && fenced(detail), text, ...notes]);
    return { state: 'failed', summary: `${failure.title} ${summary}`.trim(), result, failure };
  }
  const passed = context.job.data.check ? 'The check passes. ' : '';
  return { state: 'completed', summary: passed + summary, result: paragraphs([text, passed, ...notes]) };
}

export function listed(heading: string, paths: string[]): string[] {
  return paths.length > 0 ? [`${heading}:`, paths.map((path) => `- \`${path}\``).join('\n')] : [];
}
