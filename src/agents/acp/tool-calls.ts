import type { ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { quote } from 'shell-quote';
import * as z from 'zod';
import { LIMITS } from '../../model/limits.ts';
import type { Content } from '../../model/thread.ts';
import type { Dialect } from '../dialects/dialect.ts';
import type { ToolEvent } from '../peer.ts';
import { fromBlock } from './content.ts';

const STATUS = { pending: 'pending', in_progress: 'running', completed: 'completed', failed: 'failed' } as const;

/** How agents that run commands themselves report them. It is a convention, not part of ACP. */
const TerminalMeta = z.object({
  terminal_output: z.object({ data: z.string() }).optional(),
  terminal_output_delta: z.object({ data: z.string() }).optional(),
  terminal_exit: z.object({ exit_code: z.number().nullish() }).optional(),
});
const CommandInput = z.object({ command: z.union([z.string(), z.array(z.string()).transform(quote)]) });

export function fromToolCall(call: ToolCallUpdate, announced: boolean, dialect: Dialect): ToolEvent {
  const terminal = call._meta ? TerminalMeta.safeParse(call._meta).data : undefined;
  const input = call.rawInput == null ? undefined : JSON.stringify(call.rawInput, null, 2);
  const event: ToolEvent = {
    type: 'tool',
    id: call.toolCallId,
    announced,
    output: terminal?.terminal_output_delta?.data,
    terminalId: call.content?.find((item) => item.type === 'terminal')?.terminalId,
    fields: {
      title: call.title ?? undefined,
      tool: call.kind ?? undefined,
      status: call.status ? STATUS[call.status] : undefined,
      locations: call.locations?.map(({ path, line }) => ({ path, line: line ?? undefined })),
      content: call.content?.flatMap(fromToolContent),
      command: input && CommandInput.safeParse(call.rawInput).data?.command,
      input: input === '{}' ? undefined : input?.slice(0, LIMITS.toolInput),
      text: terminal?.terminal_output?.data,
      exitCode: terminal?.terminal_exit?.exit_code ?? undefined,
    },
  };
  Object.assign(event.fields, dialect.amendCall?.(call, event.fields));
  return event;
}

function fromToolContent(item: ToolCallContent): Content[] {
  if (item.type === 'content') return [fromBlock(item.content)];
  if (item.type === 'diff')
    return [{ type: 'diff', path: item.path, oldText: item.oldText ?? null, newText: item.newText }];
  // A terminal's output and a subagent's session arrive by their own routes.
  return [];
}
