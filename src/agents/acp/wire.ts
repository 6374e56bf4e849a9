// Lines of JSON between a child's pipes and the SDK. The SDK's own stream cannot show what passes, answers a banner
// with an error, and spends an event-loop turn on each chunk of a reply.
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { LIMITS } from '../../model/limits.ts';
import type { Child } from '../processes/child.ts';
import { readLines } from '../processes/lines.ts';
import { nestsDeeper } from './nesting.ts';

/** Reading pauses while this many messages wait for the SDK. */
const BACKLOG = 500;
const MAX_DEPTH = 200;
const MAX_UNREAD = 256 * 1024 * 1024;

export interface WireListener {
  line(direction: 'sent' | 'received', line: string): void;
  /** Output that is no message, such as a banner. */
  noise(line: string): void;
  /** `what` is what the agent did. */
  pastLimit(what: string): void;
}

interface TextChunk {
  params: { sessionId: string; update: { sessionUpdate: string; messageId?: string; content: { text: string } } };
}

export function openWire(child: Child, listener: WireListener): Stream {
  let backlog: AnyMessage[] = [];
  let ended = false;
  let wake: (() => void) | undefined;

  const { stdout } = child;
  const receive = (line: string): void => {
    if (!line.startsWith('{')) return listener.noise(line);
    if (nestsDeeper(line, MAX_DEPTH)) return listener.pastLimit(`sent a message nested over ${MAX_DEPTH} deep`);
    const message = parse(line);
    if (!message) return listener.noise(line);
    listener.line('received', line);
    if (!join(backlog.at(-1), message) && backlog.push(message) >= BACKLOG) stdout.pause();
    wake?.();
  };
  const finish = (): void => {
    ended = true;
    wake?.();
  };
  readLines(stdout, LIMITS.message, receive, () => listener.pastLimit('sent a message of more than 32 MiB'));
  stdout.on('end', finish);
  void child.exited.then(finish);

  return {
    readable: new ReadableStream<AnyMessage>({
      async pull(controller) {
        if (backlog.length === 0 && !ended) await new Promise<void>((resolve) => (wake = resolve));
        if (backlog.length === 0) return controller.close();
        for (const message of backlog) controller.enqueue(message);
        backlog = [];
        stdout.resume();
      },
    }),
    writable: new WritableStream<AnyMessage>({
      write(message) {
        if (child.stdin.writableLength > MAX_UNREAD) return listener.pastLimit('left 256 MiB of answers unread');
        const line = JSON.stringify(message);
        child.stdin.write(`${line}\n`);
        listener.line('sent', line);
      },
    }),
  };
}

function parse(line: string): AnyMessage | undefined {
  try {
    const value = JSON.parse(line) as object;
    return 'method' in value || 'id' in value ? (value as AnyMessage) : undefined;
  } catch {
    return undefined;
  }
}

/** Adds a chunk of text to the one before it, if that is still waiting and differs in nothing else. */
function join(earlier: AnyMessage | undefined, later: AnyMessage): boolean {
  if (!isTextChunk(earlier) || !isTextChunk(later) || earlier.params.sessionId !== later.params.sessionId) return false;
  const [first, second] = [earlier.params.update, later.params.update];
  if (first.sessionUpdate !== second.sessionUpdate || first.messageId !== second.messageId) return false;
  first.content.text += second.content.text;
  return true;
}

function isTextChunk(message: unknown): message is TextChunk {
  const { method, params } = (message ?? {}) as {
    method?: unknown;
    params?: { update?: { sessionUpdate?: unknown; content?: { type?: unknown; text?: unknown } } };
  };
  const update = params?.update;
  return (
    method === 'session/update' &&
    (update?.sessionUpdate === 'agent_message_chunk' || update?.sessionUpdate === 'agent_thought_chunk') &&
    update.content?.type === 'text' &&
    typeof update.content.text === 'string' &&
    // A dialect may know a bracketed chunk as a marker, such as a change of mode.
    !/^[[<]/.test(update.content.text)
  );
}
