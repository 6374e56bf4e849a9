// The last commands that ran in the editor's terminals, as shell integration reports them. Nothing here is stored.
import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { mask } from '../model/mask.ts';
import type { Attachment } from '../model/thread.ts';
import { fenced } from '../model/transcript.ts';
import type { Parley } from './parley.ts';
import { shorten } from './plain-text.ts';

const MAX_COMMANDS = 30;
const OUTPUT_TAIL = 16_000;
/** What shells report after Ctrl+C. */
const INTERRUPTED = 130;

export interface TerminalCommand {
  terminal: vscode.Terminal;
  command: string;
  cwd?: string;
  exitCode?: number;
  running: boolean;
  /** The end of it, as plain text. */
  output: string;
  time: number;
}

/** Outputs still have their escape sequences here. */
const executions = new Map<vscode.TerminalShellExecution, Omit<TerminalCommand, 'command'>>();

export function registerTerminalHistory({ context }: Parley): void {
  context.subscriptions.push(
    vscode.window.onDidStartTerminalShellExecution(async ({ terminal, execution }) => {
      const record = { terminal, cwd: execution.cwd?.fsPath, running: true, output: '', time: Date.now() };
      executions.set(execution, record);
      for (const oldest of [...executions.keys()].slice(0, -MAX_COMMANDS)) executions.delete(oldest);
      for await (const data of execution.read()) record.output = (record.output + data).slice(-2 * OUTPUT_TAIL);
    }),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) => {
      Object.assign(executions.get(execution) ?? {}, { exitCode, running: false, time: Date.now() });
    }),
  );
}

/** Oldest first. */
export function recentCommands(terminal?: vscode.Terminal): TerminalCommand[] {
  return [...executions]
    .map(([{ commandLine }, record]) => ({
      ...record,
      command: commandLine.value.trim(),
      output: plain(record.output),
    }))
    .filter((each) => each.command && (!terminal || each.terminal === terminal));
}

/** One that has since been run again with success no longer counts. */
export function lastFailedCommand(terminal?: vscode.Terminal): TerminalCommand | undefined {
  const all = recentCommands(terminal);
  const mended = (failed: TerminalCommand): boolean =>
    all.some(
      ({ command, cwd, exitCode, time }) =>
        exitCode === 0 && time > failed.time && command === failed.command && cwd === failed.cwd,
    );
  return all.findLast((each) => each.exitCode && each.exitCode !== INTERRUPTED && !mended(each));
}

export function terminalAttachment(commands: TerminalCommand[]): Attachment {
  const parts = commands.map(({ command, cwd, exitCode, running, output }) => {
    const ending = running ? 'still running' : `exit code ${exitCode ?? 'unknown'}`;
    // The editor can miss the output of a command that ends at once.
    const missing = output ? '' : '\n\nNo output was captured, though it may have had some.';
    return `A terminal command (${ending})${cwd ? `, in ${cwd}` : ''}:\n\n${fenced(`$ ${command}\n${output}`)}${missing}`;
  });
  const label = shorten(mask(commands.at(-1)?.command ?? 'Terminal', []), 60);
  return { id: 'terminal', label, icon: 'terminal', content: { type: 'text', text: mask(parts.join('\n\n'), []) } };
}

/** Of a line that a progress bar drew again and again, only the last drawing stays. */
function plain(output: string): string {
  const lines = stripVTControlCharacters(output).split('\n');
  const text = lines
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trim();
  return text.length > OUTPUT_TAIL ? `…${text.slice(-OUTPUT_TAIL)}` : text;
}
