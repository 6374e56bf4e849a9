import type { McpServer } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { once } from 'node:events';
import { FailureError, messageOf } from '../../model/failure.ts';
import { startChild, type ChildOptions } from '../processes/child.ts';
import { mergeEnv } from '../profiles/env-names.ts';

const STDERR_TAIL = 2000;
const UNAUTHORIZED = 401;

type Remote = Extract<McpServer, { url: string }>;

/** Connects, counts the server's tools and leaves. Says how it went in a few words, or throws a `FailureError`. */
export async function greet(server: McpServer, place: ChildOptions, signal: AbortSignal): Promise<string> {
  if ('url' in server) return greetRemote(server, signal);
  if (!('command' in server)) return 'not tried';
  const env = mergeEnv(place.env, byName(server.env));
  const child = startChild(server.command, server.args, { ...place, env });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL)));
  // The SDK's client transport would start a process of its own, and leave that one's children behind.
  const transport = new StdioServerTransport(child.stdout, child.stdin);
  void child.exited.then(() => transport.close());
  try {
    return await countTools(transport, signal);
  } catch (error) {
    throw new FailureError({
      cause: 'config',
      title: signal.aborted ? 'It did not answer in time.' : 'It did not start as an MCP server.',
      advice: 'Run its command in a terminal to see why.',
      detail: stderr.trim() || messageOf(error),
      remedies: [],
    });
  } finally {
    await child.end();
  }
}

async function greetRemote({ type, url, headers }: Remote, signal: AbortSignal): Promise<string> {
  const Kind = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  try {
    return await countTools(new Kind(new URL(url), { requestInit: { headers: byName(headers) } }), signal);
  } catch (error) {
    // What a server says may repeat its address, and so a token.
    const { code } = error as { code?: unknown };
    if (code === UNAUTHORIZED && headers.length === 0) return 'asks for a sign-in, which is up to the agent';
    const status = typeof code === 'number' && code > 0 ? ` (HTTP ${code})` : '';
    const title = `${new URL(url).host} did not answer as an MCP server${status}.`;
    throw new FailureError({ cause: 'config', title, advice: 'Check its url, type and headers.', remedies: [] });
  }
}

async function countTools(transport: Transport, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const client = new Client({ name: 'parley', version: '1' });
  async function ask(): Promise<string> {
    await client.connect(transport);
    if (!client.getServerCapabilities()?.tools) return 'answers, with no tools';
    const { tools, nextCursor } = await client.listTools();
    return `answers, with ${tools.length}${nextCursor ? '+' : ''} tool${tools.length === 1 ? '' : 's'}`;
  }
  try {
    return await Promise.race([ask(), once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
  } finally {
    await client.close();
  }
}

function byName(pairs: { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
