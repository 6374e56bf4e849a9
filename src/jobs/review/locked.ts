// A session that can only read a frozen copy. Reviews, investigations and a teammate's advice all run in one.
import { isInside } from '../../agents/paths.ts';
import type { Session } from '../../agents/session/session.ts';
import type { PermissionPolicy } from '../../agents/session/setup.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { automatic } from '../../model/requests.ts';
import type { Reviewer } from '../../model/review/options.ts';
import type { Prompt, Thread } from '../../model/thread.ts';
import { ask, type Reply } from '../ask.ts';
import type { FrozenCopy } from './frozen-copy.ts';
import goOn from './prompts/go-on.md';

export interface LockedSetup extends Reviewer {
  title?: string;
  skill?: string;
  /** An earlier transcript to go on from. */
  thread?: Thread;
  signal?: AbortSignal;
  /** Called before the agent starts. */
  onSession?(session: Session): void;
}

export interface LockedSession {
  session: Session;
  /** What the lock cannot enforce. Known once the agent has started. */
  gaps: string[];
  ask(prompt: Prompt | string): Promise<Reply>;
  close(): Promise<void>;
}

const LOCK = 'read-only session';

function readsOnly(folder: string): PermissionPolicy {
  return (request) => {
    const { tool, paths, command } = request;
    const reads = (tool === 'read' || tool === 'search') && command === undefined;
    const inside = paths.length > 0 && paths.every((path) => isInside(folder, path));
    return automatic(request, reads && inside ? 'allow' : 'reject', LOCK) ?? null;
  };
}

export function openLocked(sessions: Sessions, copy: FrozenCopy, setup: LockedSetup): LockedSession {
  const { agent, model, effort, title, skill, thread, signal } = setup;
  const session = sessions.open({
    purpose: 'job',
    agent,
    model,
    effort,
    title,
    thread,
    skills: skill ? [skill] : undefined,
    cwd: copy.dir,
    cwdReady: copy.ready,
    origin: copy.origin,
    lock: { hidden: copy.hidden },
    permissions: readsOnly(copy.dir),
  });
  const gaps: string[] = [];
  // The launch is gone again if the agent dies, so it is read whenever it may be there.
  session.on('state', () => gaps.push(...(session.launch?.lock?.gaps ?? []).filter((gap) => !gaps.includes(gap))));
  setup.onSession?.(session);
  return { session, gaps, ask: (prompt) => ask(session, prompt, goOn, signal), close: () => session.close() };
}
