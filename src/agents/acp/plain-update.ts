// The updates that come by the thousand, in their plainest form. The SDK's lenient parser tries each kind of update in
// turn, which costs more than all else that Parley does with one. What does not fit here exactly is left to it.
import type { SessionNotification } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { TOOL_KINDS } from '../../model/thread.ts';

const meta = { _meta: z.record(z.string(), z.unknown()).nullish() };
const exactly = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape & typeof meta, z.core.$strict> =>
  z.strictObject({ ...shape, ...meta });

const Text = exactly({ type: z.literal('text'), text: z.string() });
const ToolContent = z.discriminatedUnion('type', [
  exactly({ type: z.literal('content'), content: Text }),
  exactly({ type: z.literal('diff'), path: z.string(), oldText: z.string().nullish(), newText: z.string() }),
  exactly({ type: z.literal('terminal'), terminalId: z.string() }),
]);
const chunk = { content: Text, messageId: z.string().nullish() };
const call = {
  toolCallId: z.string(),
  name: z.string().nullish(),
  kind: z.enum(TOOL_KINDS).optional(),
  status: z.enum(['pending', 'in_progress', 'completed', 'failed']).optional(),
  content: z.array(ToolContent).optional(),
  locations: z.array(exactly({ path: z.string(), line: z.uint32().nullish() })).optional(),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
};

const Params = exactly({
  sessionId: z.string(),
  update: z.discriminatedUnion('sessionUpdate', [
    exactly({ sessionUpdate: z.literal('agent_message_chunk'), ...chunk }),
    exactly({ sessionUpdate: z.literal('agent_thought_chunk'), ...chunk }),
    exactly({ sessionUpdate: z.literal('tool_call'), title: z.string(), ...call }),
    exactly({ sessionUpdate: z.literal('tool_call_update'), title: z.string().nullish(), ...call }),
  ]),
}) satisfies z.ZodType<SessionNotification>;

const Message = z.compile(
  z.strictObject({ jsonrpc: z.literal('2.0'), method: z.literal('session/update'), params: Params }),
);

export type PlainUpdate = z.infer<typeof Params>;

export function plainUpdateIn(message: unknown): PlainUpdate | undefined {
  return z.validate(Message, message) ? message.params : undefined;
}

/** Adds a chunk of text to the one before it, if they differ in nothing else. */
export function joinChunks(earlier: PlainUpdate, later: PlainUpdate): boolean {
  const [first, second] = [earlier.update, later.update];
  if ('toolCallId' in first || 'toolCallId' in second || earlier.sessionId !== later.sessionId) return false;
  if (first.sessionUpdate !== second.sessionUpdate || first.messageId !== second.messageId) return false;
  first.content.text += second.content.text;
  return true;
}

/** A dialect may know a bracketed chunk as a marker, such as a change of mode, so it must stay on its own. */
export function mayJoin({ update }: PlainUpdate): boolean {
  return !('toolCallId' in update) && !/^[[<]/.test(update.content.text);
}
