// Runs a task's prompt or review, and works out its exit code.
import type * as api from '../../api.d.ts';
import { messageOf } from '../../model/failure.ts';
import { count } from '../../model/format.ts';
import { NothingToReview } from '../review/plan.ts';
import { fullReview, publishedReport, run } from './calls.ts';
import type { AutomationHost } from './host.ts';
import { parseTask, type PromptTask, type ReviewTask } from './options.ts';
import { TaskOutput } from './task-output.ts';
import { findingsFrom } from './verdict.ts';

export const EXIT = { passed: 0, findings: 1, failed: 2, cancelled: 130 } as const;

export interface TaskTerminal {
  write: (text: string) => void;
  signal: AbortSignal;
  /** Throws unless the user agrees to what the task does unasked. */
  approve: (task: PromptTask) => Promise<void>;
}

type Ending = Parameters<TaskOutput['end']>[0];

/** Never rejects. */
export async function runTask(
  host: AutomationHost,
  definition: Record<string, unknown>,
  { write, signal, approve }: TaskTerminal,
): Promise<number> {
  const { output: format, permissions = 'ask' } = definition;
  const asksUser = permissions === 'ask' && 'prompt' in definition;
  const output = new TaskOutput(format === 'json' || format === 'verbose' ? format : 'text', write, asksUser);
  const perform = async (): Promise<Ending> => {
    const task = parseTask(definition);
    if ('review' in task) return runReview(host, task, output, signal);
    await approve(task);
    return runPrompt(host, task, output, signal);
  };
  const ending = await perform().catch((error: unknown): Ending => {
    // With no change at all there is nothing to hold back. A change that could not be read is another matter.
    const passed = error instanceof NothingToReview && error.unchanged;
    return { exitCode: passed ? EXIT.passed : EXIT.failed, message: messageOf(error) };
  });
  const final = signal.aborted ? { exitCode: EXIT.cancelled, message: 'Cancelled.' } : ending;
  output.end(final);
  return final.exitCode;
}

async function runPrompt(
  host: AutomationHost,
  { output: _format, ...options }: PromptTask,
  output: TaskOutput,
  signal: AbortSignal,
): Promise<Ending> {
  const onLifecycle = (event: api.LifecycleEvent): void => {
    if (event.type !== 'turnEnded') return;
    const { changes, usage } = event.result;
    if (changes) output.line(`${count(changes.length, 'file')} changed in the copy, which is not kept.`);
    for (const { path, patch } of changes ?? []) output.line(patch || path);
    output.usage(usage);
  };
  const result = await run(host, { ...options, ...output.listeners(true), signal, onLifecycle });
  if (result.stopReason === 'end_turn') return { exitCode: EXIT.passed, result };
  return { exitCode: EXIT.failed, result, message: `${result.agent.name} did not finish: ${result.stopReason}.` };
}

async function runReview(
  host: AutomationHost,
  { output: _format, review, failOn, ...options }: ReviewTask,
  output: TaskOutput,
  signal: AbortSignal,
): Promise<Ending> {
  const report = await fullReview(host, { ...options, ...review, ...output.listeners(false), signal });
  const result = publishedReport(report);
  output.line(`${result.markdown}\n`);
  output.usage(report);
  if (report.status !== 'complete') return { exitCode: EXIT.failed, result, message: 'The review is not complete.' };
  const found = failOn ? findingsFrom(report, failOn).length : 0;
  if (found === 0) return { exitCode: EXIT.passed, result };
  return { exitCode: EXIT.findings, result, message: `${count(found, 'finding')} of severity ${failOn} or above.` };
}
