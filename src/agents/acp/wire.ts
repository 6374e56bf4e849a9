// Lines of JSON between a child's pipes and the SDK. The SDK's own stream cannot show what passes, answers a banner
// with an error, and spends an event-loop turn on each update. Plain updates go past the SDK, in their turn.
import type { AnyMessage, SessionNotification, Stream } from '@agentclientprotocol/sdk';
import { LIMITS } from '../../model/limits.ts';
import type { Child } from '../processes/child.ts';
import { readLines } from '../processes/lines.ts';
import { nestsDeeper } from './nesting.ts';
import { joinChunks, mayJoin, plainUpdateIn, type PlainUpdate } from './plain-update.ts';

/** Reading pauses while this many messages wait. */
const BACKLOG = 500;
const MAX_DEPTH = 200;
const MAX_UNREAD = 256 * 1024 * 1024;

export interface WireListener {
  line(direction: 'sent' | 'received', line: string): void;
  update(notification: SessionNotification): void;
  /** Output that is no message, such as a banner. */
  noise(line: string): void;
  /** `what` is what the agent did. */
  pastLimit(what: string): void;
}

type Waiting = { message: AnyMessage } | { update: PlainUpdate };

export function openWire(child: Child, listener: WireListener): Stream {
  const backlog: Waiting[] = [];
  /** The last in the backlog, if more text may be added to it. */
  let open: PlainUpdate | undefined;
  let ended = false;
  let cancelled = false;
  let wake: (() => void) | undefined;

  const { stdout } = child;
  const receive = (line: string): void => {
    if (!line.startsWith('{')) return listener.noise(line);
    if (nestsDeeper(line, MAX_DEPTH)) return listener.pastLimit(`sent a message nested over ${MAX_DEPTH} deep`);
    const message = parse(line);
    if (!message) return listener.noise(line);
    listener.line('received', line);
    const update = plainUpdateIn(message);
    const chunk = update && mayJoin(update) ? update : undefined;
    if (chunk && open && backlog.length > 0 && joinChunks(open, chunk)) return;
    open = chunk;
    if (backlog.push(update ? { update } : { message }) >= BACKLOG) stdout.pause();
    wake?.();
  };
  const finish = (): void => {
    ended = true;
    wake?.();
  };
  readLines(stdout, LIMITS.message, receive, () => listener.pastLimit('sent a message of more than 32 MiB'));
  stdout.on('end', finish);
  void child.exited.then(finish);

  /** The SDK asks once it has dealt with the message before, so nothing overtakes one. */
  async function pull(controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> {
    for (;;) {
      for (let next = backlog.shift(); next; next = backlog.shift()) {
        if (cancelled) return;
        if ('message' in next) return controller.enqueue(next.message);
        listener.update(next.update);
      }
      stdout.resume();
      if (!ended) await new Promise<void>((resolve) => (wake = resolve));
      if (backlog.length === 0) return controller.close();
    }
  }

  return {
    readable: new ReadableStream({ pull, cancel: () => void (cancelled = true) }, { highWaterMark: 0 }),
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
