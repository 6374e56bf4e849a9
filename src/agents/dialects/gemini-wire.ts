// What Gemini says in prose, where ACP has a field for it.
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ThreadEvent, ToolFields } from '../../model/events.ts';

/** The lines that follow a command's output, which hold the exit code and the signal. */
const REPORT =
  /(?:\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?$/;
const REPORT_LENGTH = 4096;

export function amend(update: SessionUpdate, events: ThreadEvent[]): ThreadEvent[] {
  const [event] = events;
  if (event?.type !== 'chunk' || event.content.type !== 'text') return events;
  const { text } = event.content;
  if (event.role === 'message') {
    const mode = /^\[MODE_UPDATE\] (\w+)$/.exec(text)?.[1];
    return mode ? [{ type: 'mode', value: mode }] : events;
  }
  // A replay includes what Gemini told the model in the user's name.
  if (event.role === 'user')
    return /^(<session_context>|(\[Function Response: [^\]]+\]\s*)+$)/.test(text) ? [] : events;
  // Each thought is a paragraph of its own. After a broken stream the reply starts again from its first word.
  const thought: ThreadEvent = { ...event, content: { type: 'text', text: `${text}\n\n` } };
  return update._meta?.retry ? [{ type: 'retracted' }, thought] : [thought];
}

export function amendCall({ toolCallId }: ToolCallUpdate, fields: ToolFields): ToolFields | undefined {
  if (/^(enter|exit)_plan_mode__/.test(toolCallId)) return { tool: 'switch_mode' };
  const { tool, status, title, command = title, content = [] } = fields;
  if (tool !== 'execute') return undefined;
  // A live call has no input but its title, which is the command.
  if (status === 'pending' || status === 'running') return { command };
  const [block, ...others] = content;
  if (status !== 'completed' || block?.type !== 'text' || others.length > 0) return undefined;
  // The output may be padded to a terminal's width, and the call is `completed` however the command ended.
  const lines = block.text.split('\n').map((line) => line.trimEnd());
  return { content: [], ...outcomeOf(lines.join('\n')) };
}

/**
 * Gemini says how a command ended in a report under `--debug`, and else only of a silent one that had no terminal.
 * Parley never adds that flag, with which Gemini also logs the whole conversation for each tool call.
 */
function outcomeOf(said: string): ToolFields {
  if (/^Command (was )?cancelled by user/.test(said)) return { text: said, status: 'cancelled' };
  const failed = /^Command (?:exited with code: (\d+)$|terminated by signal: |failed: |was automatically)/.exec(said);
  if (failed) return { text: said, status: 'failed', exitCode: failed[1] ? Number(failed[1]) : undefined };
  if (!said.startsWith('Output:')) return { text: said };
  const [report = '', code, signal] = REPORT.exec(said.slice(-REPORT_LENGTH)) ?? [];
  const output = said.slice(0, said.length - report.length).replace(/^Output: ?(\(empty\)$)?/, '');
  if (!code && !signal) return { text: output };
  return { text: output + (signal ?? ''), status: 'failed', exitCode: code ? Number(code) : undefined };
}
