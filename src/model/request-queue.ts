import type { Answer, Decision, PermissionRequest, Question } from './requests.ts';

export interface Asker {
  readonly id: string;
  readonly agent: string;
  readonly agentName: string;
  readonly title: string;
  readonly roots: string[];
}

interface Waiting<Type, Request, Reply> {
  type: Type;
  asker: Asker;
  request: Request;
  /** Only the first reply counts. */
  reply(value: Reply): void;
}

export type PendingPermission = Waiting<'permission', PermissionRequest, Decision>;
export type PendingQuestion = Waiting<'question', Question, Answer>;
export type Pending = PendingPermission | PendingQuestion;

export function titleOf(pending: Pending): string {
  return pending.type === 'permission' ? pending.request.title : pending.request.message;
}

/** One queue for all sessions, because a second quick-pick would dismiss the first. */
export class RequestQueue {
  private readonly waiting = new Set<Pending>();
  private readonly listeners = new Set<(changed: Pending) => void>();

  /** Oldest first. */
  list(askerId?: string): Pending[] {
    return [...this.waiting].filter(({ asker }) => askerId === undefined || asker.id === askerId);
  }

  has(pending: Pending): boolean {
    return this.waiting.has(pending);
  }

  onChange(listener: (changed: Pending) => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  permission(asker: Asker, request: PermissionRequest, signal: AbortSignal): Promise<Decision> {
    return this.add<Decision>((reply) => ({ type: 'permission', asker, request, reply }), signal);
  }

  question(asker: Asker, request: Question, signal: AbortSignal): Promise<Answer> {
    return this.add<Answer>((reply) => ({ type: 'question', asker, request, reply }), signal);
  }

  private add<Reply>(
    make: (reply: (value: Reply | null) => void) => Pending,
    signal: AbortSignal,
  ): Promise<Reply | null> {
    if (signal.aborted) return Promise.resolve(null);
    return new Promise((resolve) => {
      const cancel = (): void => pending.reply(null);
      const pending = make((value) => {
        if (!this.waiting.delete(pending)) return;
        signal.removeEventListener('abort', cancel);
        resolve(value);
        this.announce(pending);
      });
      signal.addEventListener('abort', cancel);
      this.waiting.add(pending);
      this.announce(pending);
    });
  }

  private announce(changed: Pending): void {
    for (const listener of this.listeners) listener(changed);
  }
}
