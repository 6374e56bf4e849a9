// Runs one of the user's own commands for a rescue, and shows it in the transcript as a tool call.
import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { startChild } from '../../agents/processes/child.ts';
import type { Session } from '../../agents/session/session.ts';
import type { ToolFields } from '../../model/events.ts';
import { mask } from '../../model/mask.ts';
import type { RescueRun } from './rescue.ts';

const TIME_LIMIT_MINUTES = 30;
const OUTPUT_TAIL = 16_000;

export interface CommandResult {
  command: string;
  passed: boolean;
  /** Such as `exit code 1`. */
  ending: string;
  /** The end of it, as plain text. */
  output: string;
}

export async function runCommand(
  run: RescueRun,
  session: Session,
  title: string,
  command: string,
): Promise<CommandResult> {
  const { context, host } = run;
  context.signal.throwIfAborted();
  context.progress(`${title}: ${command}`);
  const id = randomUUID();
  const show = (fields: ToolFields, output?: string): void =>
    session.reducer.reduce({ type: 'tool', id, fields, output });
  show({ title: `${title}: ${command}`, tool: 'execute', command, status: 'running' });

  const child = startChild(command, [], { cwd: session.setup.cwd, env: host.env, shell: true });
  child.stdin.end();
  let tail = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-OUTPUT_TAIL);
      show({}, text);
    });
  }
  let late = false;
  const end = (): void => void child.end();
  const timer = setTimeout(() => ((late = true), end()), TIME_LIMIT_MINUTES * 60_000);
  context.signal.addEventListener('abort', end);
  const { code, signal, error } = await child.exited;
  context.signal.removeEventListener('abort', end);
  clearTimeout(timer);

  const passed = code === 0 && !late;
  show({ status: context.signal.aborted ? 'cancelled' : passed ? 'completed' : 'failed', exitCode: code ?? undefined });
  context.signal.throwIfAborted();
  const exit = code === null ? (error ?? `ended by ${signal}`) : `exit code ${code}`;
  const ending = late ? `stopped after ${TIME_LIMIT_MINUTES} minutes` : exit;
  return { command, passed, ending, output: mask(stripVTControlCharacters(tail), []) };
}
