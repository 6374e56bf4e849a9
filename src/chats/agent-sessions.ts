// The sessions that an agent keeps by itself, such as those begun in its own CLI.
import { methods, type InitializeResponse } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Connection } from '../agents/acp/connection.ts';
import { neutralPlace, visit, type Errand } from '../agents/profiles/visit.ts';

/** For each agent and folder. */
const MOST_SESSIONS = 2000;
const MOST_PAGES = 200;
const TITLE_LENGTH = 200;

const Info = z.object({
  sessionId: z.string().min(1),
  title: z.string().catch(''),
  updatedAt: z.string().catch(''),
});
const Page = z.object({ sessions: z.array(Info.nullable().catch(null)), nextCursor: z.string().catch('') });

export interface AgentSession {
  agent: string;
  sessionId: string;
  cwd: string;
  title: string;
  /** 0 if the agent does not say. */
  updated: number;
}

/** Hands over each page as it comes. False if the agent lists no sessions, or could not show one again. */
export function listSessions(
  errand: Errand,
  agent: string,
  folders: string[],
  signal: AbortSignal,
  onPage: (page: AgentSession[]) => void,
): Promise<boolean> {
  return talkTo(errand, agent, signal, async (connection, { agentCapabilities: can }) => {
    if (!can?.sessionCapabilities?.list || !(can.loadSession || can.sessionCapabilities.resume)) return false;
    for (const cwd of folders) {
      const cursors = new Set<string | undefined>();
      for (let cursor: string | undefined, listed = 0; !cursors.has(cursor);) {
        if (listed >= MOST_SESSIONS || cursors.add(cursor).size > MOST_PAGES) break;
        signal.throwIfAborted();
        const page = Page.parse(
          await connection.call((peer) => peer.request(methods.agent.session.list, { cwd, cursor })),
        );
        const found = page.sessions.filter((info) => info !== null).slice(0, MOST_SESSIONS - listed);
        onPage(
          found.map(({ sessionId, title, updatedAt }) => ({
            agent,
            sessionId,
            cwd,
            title: title.trim().slice(0, TITLE_LENGTH).replace(/\s+/g, ' '),
            updated: Date.parse(updatedAt) || 0,
          })),
        );
        listed += found.length;
        // The last page has no cursor, which is where the first began.
        cursor = page.nextCursor || undefined;
      }
    }
    return true;
  });
}

export function deleteSession(errand: Errand, agent: string, sessionId: string, signal: AbortSignal): Promise<void> {
  return talkTo(errand, agent, signal, async (connection, { agentCapabilities }) => {
    if (!agentCapabilities?.sessionCapabilities?.delete) {
      throw new Error(`${connection.launch.name} offers no way to delete its sessions, so it still has its own copy.`);
    }
    await connection.call((peer) => peer.request(methods.agent.session.delete, { sessionId }));
  });
}

/** Uses a chat's process if there is one. Otherwise one starts away from the repository, so none of its config runs. */
async function talkTo<Result>(
  errand: Errand,
  agent: string,
  signal: AbortSignal,
  work: (connection: Connection, handshake: InitializeResponse) => Promise<Result>,
): Promise<Result> {
  const { launcher, sessions } = errand;
  const open = sessions
    .all()
    .find(
      ({ setup, conversation }) => setup.agent === agent && setup.purpose === 'chat' && conversation?.connection.alive,
    );
  if (!open?.conversation)
    return visit(errand, await launcher.prepare(agent, await neutralPlace(launcher.host)), signal, work);
  const late = Promise.withResolvers<never>();
  const giveUp = (): void => late.reject(new Error(`${open.agentName} did not answer.`));
  signal.throwIfAborted();
  signal.addEventListener('abort', giveUp);
  try {
    return await Promise.race([work(open.conversation.connection, open.conversation.handshake), late.promise]);
  } finally {
    signal.removeEventListener('abort', giveUp);
  }
}
