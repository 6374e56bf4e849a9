import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import path from 'node:path';
import type { ThreadEvent, ToolFields } from '../../model/events.ts';
import { isRecord, keysAt, valueAt } from '../config/check.ts';
import { parseJsonc, readToml } from '../config/read.ts';
import { billingRefusal, keyBilling, outsideCopy, readableOutside, without } from './common.ts';
import type { Dialect, Draft } from './dialect.ts';
import { restoreContext } from './flattened-context.ts';

const KEYS = ['CODEX_API_KEY', 'OPENAI_API_KEY'];
const BILLING_SETTING = /^(model_providers?|profiles?|oss_provider|\w+_base_url|forced_\w+|\w+_auth_\w+)$/;
const HARMLESS = ['model', 'model_reasoning_effort', 'model_reasoning_summary', 'model_verbosity', 'personality'];

/** Settings that the adapter lays over every config file. */
function overrides({ env }: Draft): Record<string, unknown> {
  const given = parseJsonc(env.CODEX_CONFIG ?? '', 'CODEX_CONFIG');
  return isRecord(given) ? given : {};
}

async function holdBilling(draft: Draft): Promise<void> {
  for (const { file, settings } of draft.config) {
    const setting = Object.keys(settings).find((key) => BILLING_SETTING.test(key));
    if (setting) throw billingRefusal(draft, file, setting);
  }
  const key = KEYS.find((name) => draft.own[name]);
  if (key && !draft.own.MODEL_PROVIDER) useKey(draft, key);
}

/** Codex ignores a key in its environment, and signing in with one would replace the sign-in that all profiles share. */
function useKey(draft: Draft, key: string): void {
  const baseUrl = draft.own.OPENAI_BASE_URL || 'https://api.openai.com/v1';
  const provider = { name: 'API key', base_url: baseUrl, env_key: key, wire_api: 'responses' };
  draft.env.MODEL_PROVIDER = 'parley-key';
  draft.env.CODEX_CONFIG = JSON.stringify({ ...overrides(draft), model_providers: { 'parley-key': provider } });
  // Where nobody is signed in, the adapter demands a sign-in. This one lasts only as long as the process.
  const gateway = { baseUrl, providerName: provider.name, headers: { Authorization: `Bearer ${draft.own[key]}` } };
  draft.env.DEFAULT_AUTH_REQUEST = JSON.stringify({ methodId: 'gateway', _meta: { gateway } });
}

async function lock(draft: Draft, hidden: string[]): Promise<string[]> {
  const user = await readToml(path.join(draft.env.CODEX_HOME || path.join(draft.home, '.codex'), 'config.toml'));
  const given = overrides(draft);
  // Allow rules run commands outside the sandbox, unless at least one path is denied.
  const denied = [...outsideCopy(draft, hidden), path.join(draft.storage, 'denied')];
  const filesystem = { ':root': 'read', ...Object.fromEntries(denied.map((folder) => [denyPattern(folder), 'deny'])) };
  draft.env.INITIAL_AGENT_MODE = 'read-only';
  draft.env.CODEX_CONFIG = JSON.stringify({
    ...without(given, ['sandbox_mode']),
    default_permissions: 'parley-lock',
    permissions: { 'parley-lock': { filesystem } },
    projects: { [draft.cwd]: { trust_level: 'untrusted' } },
    mcp_servers: Object.fromEntries(keysAt(user, 'mcp_servers').map((name) => [name, { enabled: false }])),
    features: { ...(given.features as object), hooks: false, plugins: false, apps: false },
    notify: [],
    web_search: 'disabled',
  });
  return [`${draft.name} can read ${readableOutside(draft, hidden)}.`];
}

/** Codex takes a path with a bracket or wildcard for a pattern, which would not match the folder itself. */
function denyPattern(folder: string): string {
  return /[*?[\]]/.test(folder) ? path.join(folder.replace(/[*[\]{}]/g, '?'), '**') : folder;
}

function amend(update: SessionUpdate, events: ThreadEvent[]): ThreadEvent[] {
  if (update.sessionUpdate === 'user_message_chunk') return events.map(restoreContext);
  // A subagent is announced with no state, and gets none if it is only sent a message. One that works says so next.
  if (update.sessionUpdate === 'subagent_update' && update.capabilities && !('cancel' in update.capabilities))
    return events.map((event) =>
      event.type === 'subagent' ? { ...event, status: event.status ?? 'completed' } : event,
    );
  if (update.sessionUpdate !== 'session_info_update') return events;
  const news = update._meta?.codex;
  // A model error arrives as this status, then as an ordinary reply that ends the turn normally.
  if (valueAt(news, 'threadStatus.type') === 'systemError') return [...events, { type: 'failing' }];
  if (!valueAt(news, 'error.willRetry')) return events;
  const [title, text] = [textAt(news, 'error.message') || 'Trying again', textAt(news, 'error.additionalDetails')];
  return [...events, { type: 'entry', entry: { kind: 'notice', severity: 'warning', title, text } }];
}

function amendCall({ kind, title, status, rawInput, rawOutput, _meta: meta }: ToolCallUpdate): ToolFields | undefined {
  const plan = kind === 'switch_mode' && textAt(rawInput, 'plan');
  if (plan) return { content: [{ type: 'text', text: plan }] };
  // A call to an MCP server claims to be a command, and so does the request for it, which has no title of its own.
  const asksForMcp = kind === 'execute' && status === 'pending' && (!title || title === 'MCP tool call approval');
  if (meta?.is_mcp_tool_call || asksForMcp) return { tool: 'other', ...mcpResult(rawOutput) };
  return mcpResult(rawOutput);
}

/** What an MCP server answered comes only as raw output. */
function mcpResult(output: unknown): ToolFields | undefined {
  const blocks = valueAt(output, 'result.content');
  const parts = (Array.isArray(blocks) ? blocks : []).map((block) => textAt(block, 'text'));
  const texts = [...parts, textAt(output, 'error.message')].filter(Boolean);
  return texts.length > 0 ? { content: texts.map((text) => ({ type: 'text', text })) } : undefined;
}

function textAt(value: unknown, key: string): string {
  const found = valueAt(value, key);
  return typeof found === 'string' ? found : '';
}

export const codex: Dialect = {
  product: {
    name: 'Codex',
    registryId: 'codex-acp',
    package: '@agentclientprotocol/codex-acp',
    version: '2.14.1',
    bin: 'codex-acp',
    args: [],
    node: 22,
  },
  askingMode: 'read-only',
  commandsOutliveTurn: true,
  configPaths: ['.codex'],
  configSources: [
    { path: '.codex/config.toml', strict: true, risky: (settings) => without(settings, HARMLESS) },
    { path: '.codex/hooks.json' },
    { path: '.codex/hooks/' },
    { path: '.codex/rules/' },
  ],
  withholds:
    /^(OPENAI_(API_KEY|BASE_URL|ORG\w*|PROJECT\w*|FEDERATION_\w+|IDENTITY_TOKEN\w*)|CODEX_(API_KEY|ACCESS_TOKEN|CONFIG|\w+_URL\w*|\w+_ISSUER)|MODEL_PROVIDER|DEFAULT_AUTH_REQUEST|INITIAL_AGENT_MODE)$/i,
  billing: (own) =>
    (own.MODEL_PROVIDER ? `Provider ${own.MODEL_PROVIDER}` : undefined) ??
    keyBilling(own, KEYS) ??
    'Your Codex sign-in',
  key: { variable: 'OPENAI_API_KEY', method: 'api-key', ownProfile: true },
  holdBilling,
  lock,
  amend,
  amendCall,
};
