// Every method that an agent can call on Parley.
import { client, methods, RequestError, type ClientApp, type ClientCapabilities } from '@agentclientprotocol/sdk';
import type { AuthStatusUpdateNotification, SessionNotification } from '@agentclientprotocol/sdk';
import type { Answer, Question } from '../../model/requests.ts';
import type { Launch } from '../launch.ts';
import type { Peer } from '../peer.ts';
import { fromElicitation } from './questions.ts';
import type { Terminals } from './terminals.ts';
import { fromToolCall } from './tool-calls.ts';

/** Where the requests of one session id go. */
export interface Route {
  peer: Peer;
  source: string;
  terminals: Terminals;
}

export interface ClientHost {
  update(notification: SessionNotification): void;
  route(sessionId: string): Route;
  /** A question outside any session, as during sign-in. */
  question(question: Question, signal: AbortSignal): Promise<Answer>;
  authChanged(status: AuthStatusUpdateNotification): void;
}

export function capabilitiesFor({ lock }: Launch): ClientCapabilities {
  return {
    fs: { readTextFile: !lock, writeTextFile: !lock },
    terminal: !lock,
    session: { compaction: {}, notices: {}, configOptions: { boolean: {} } },
    subagents: {},
    plan: {},
    auth: { terminal: true },
    elicitation: lock ? undefined : { form: {}, url: {} },
    _meta: { terminal_output_delta: true },
  };
}

export function clientApp(launch: Launch, host: ClientHost): ClientApp {
  const { session, fs, terminal, elicitation, auth } = methods.client;
  const unlocked = (sessionId: string): Route => {
    if (launch.lock) throw RequestError.invalidRequest(undefined, 'this session is read-only');
    return host.route(sessionId);
  };

  /** Open requests to visit a page. The agent may learn that it was visited before the user answers here. */
  const pages = new Map<unknown, AbortController>();

  return client({ name: 'parley' })
    .onNotification(session.update, ({ params }) => host.update(params))
    .onNotification(auth.statusUpdate, ({ params }) => host.authChanged(params))
    .onNotification(elicitation.complete, ({ params }) => pages.get(params.elicitationId)?.abort())
    .onRequest(session.requestPermission, async ({ params, signal }) => {
      const { peer, source } = host.route(params.sessionId);
      const options = params.options.map(({ optionId, name, kind }) => ({ id: optionId, name, kind }));
      const call = fromToolCall(params.toolCall, false, launch.dialect);
      const decision = await peer.permission(call, options, source, signal);
      return { outcome: decision ? { outcome: 'selected', optionId: decision.optionId } : { outcome: 'cancelled' } };
    })
    .onRequest(elicitation.create, async ({ params, signal }) => {
      const inSession = 'sessionId' in params && typeof params.sessionId === 'string' && params.sessionId;
      const asked = inSession ? unlocked(inSession).peer : host;
      const question = fromElicitation(params);
      const visited = new AbortController();
      const page = 'elicitationId' in params ? params.elicitationId : undefined;
      pages.set(page, visited);
      const answer = await asked
        .question(question, AbortSignal.any([signal, visited.signal]))
        .finally(() => pages.delete(page));
      return answer ?? { action: visited.signal.aborted ? 'accept' : 'cancel' };
    })
    .onRequest(fs.readTextFile, async ({ params: { sessionId, path, line, limit }, signal }) => {
      const text = await host.route(sessionId).peer.readFile(path, signal);
      if (text === undefined && !launch.dialect.readsMissingFileAsEmpty) throw RequestError.resourceNotFound(path);
      if (!text || (line == null && limit == null)) return { content: text ?? '' };
      const first = Math.max((line ?? 1) - 1, 0);
      return {
        content: text
          .split(/(?<=\n)/)
          .slice(first, first + (limit ?? Infinity))
          .join(''),
      };
    })
    .onRequest(fs.writeTextFile, ({ params, signal }) =>
      unlocked(params.sessionId).peer.writeFile(params.path, params.content, signal),
    )
    .onRequest(terminal.create, ({ params }) => ({ terminalId: unlocked(params.sessionId).terminals.create(params) }))
    .onRequest(terminal.output, ({ params }) => unlocked(params.sessionId).terminals.get(params.terminalId).output())
    .onRequest(terminal.waitForExit, async ({ params }) => {
      const { code, signal } = await unlocked(params.sessionId).terminals.get(params.terminalId).done;
      return { exitCode: code, signal };
    })
    .onRequest(terminal.kill, async ({ params }) => {
      await unlocked(params.sessionId).terminals.get(params.terminalId).child.end();
    })
    .onRequest(terminal.release, ({ params }) => unlocked(params.sessionId).terminals.release(params.terminalId));
}
