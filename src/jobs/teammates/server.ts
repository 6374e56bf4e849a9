// Serves each chat's team to that chat's agent, over HTTP on the loopback interface.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { McpServer } from '@agentclientprotocol/sdk';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Session } from '../../agents/session/session.ts';
import { messageOf } from '../../model/failure.ts';
import type { TeamHost } from './host.ts';
import { Team } from './team.ts';
import { toolsOf } from './tools.ts';

const LOOPBACK = '127.0.0.1';
const MAX_REQUEST = 1024 * 1024;

export class TeamServer {
  private readonly http = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => {
      this.host.sessions.host.log.warn(`Teammates: ${messageOf(error)}`);
      response.destroy();
    });
  });
  /** By the digest of the header that opens it, so that the time of a look-up says nothing about a token. */
  private readonly teams = new Map<string, Team>();
  private readonly tokens = new WeakMap<Session, string>();
  private listening?: Promise<unknown>;

  constructor(private readonly host: TeamHost) {}

  /** The server for the session that is being opened. Only a chat gets one, so a teammate cannot start teammates. */
  async serversFor(session: Session): Promise<McpServer[]> {
    const wanted = this.host.teammates();
    if (session.setup.purpose !== 'chat' || session.closed || wanted.length === 0) return [];
    const token = this.tokens.get(session) ?? this.admit(session);
    session.launch?.secrets.push(token);
    await (this.listening ??= once(this.http.listen(0, LOOPBACK).unref(), 'listening'));
    const headers = [{ name: 'Authorization', value: `Bearer ${token}` }];
    return [{ type: 'http', name: 'parley', url: `http://${this.address}/mcp`, headers }];
  }

  dispose(): void {
    this.http.close();
    this.http.closeAllConnections();
  }

  private get address(): string {
    return `${LOOPBACK}:${(this.http.address() as AddressInfo).port}`;
  }

  private admit(lead: Session): string {
    const token = randomBytes(32).toString('base64url');
    const key = digest(`Bearer ${token}`);
    this.tokens.set(lead, token);
    this.teams.set(key, new Team(this.host, lead));
    lead.once('closed', () => this.teams.delete(key));

    const known = new Set(this.host.sessions.host.launcher.agents().map(({ id }) => id));
    for (const id of this.host.teammates().filter((each) => !known.has(each)))
      lead.notice('warning', `"parley.teammates" names "${id}", which is not an agent`);
    return token;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, headers = {}): void => void response.writeHead(status, headers).end();
    const { origin, host, authorization = '' } = request.headers;
    // A page's requests name their origin, and one that has rebound its own name to this address gives that as the host.
    if (origin !== undefined || host !== this.address) return refuse(403);
    const team = this.teams.get(digest(authorization));
    // Not 401, which would send an MCP client looking for a way to sign in.
    if (!team) return refuse(403);
    if (request.url !== '/mcp') return refuse(404);
    if (request.method !== 'POST') return refuse(405, { allow: 'POST' });

    // All state is the team's, so each request can have a server of its own, and an agent that restarts loses nothing.
    const server = toolsOf(team, this.host.sessions.host.version);
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true, maxRequestBodySize: MAX_REQUEST });
    response.once('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
