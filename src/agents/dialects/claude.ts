import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import path from 'node:path';
import type { ThreadEvent, ToolFields } from '../../model/events.ts';
import { isRecord, keysAt, valueAt } from '../config/check.ts';
import { readJsonc } from '../config/read.ts';
import {
  billingRefusal,
  gatewayBilling,
  keyBilling,
  outsideCopy,
  readableOutside,
  GOOGLE_ACCOUNT,
  NETWORK,
  without,
} from './common.ts';
import type { Dialect, Draft, Env } from './dialect.ts';
import { restoreContext } from './flattened-context.ts';

const PROVIDERS = {
  CLAUDE_CODE_USE_BEDROCK: 'Amazon Bedrock',
  CLAUDE_CODE_USE_FOUNDRY: 'Microsoft Foundry',
  CLAUDE_CODE_USE_MANTLE: 'Amazon Bedrock',
  CLAUDE_CODE_USE_ANTHROPIC_AWS: 'Anthropic on AWS',
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: 'Anthropic on Google Cloud',
  CLAUDE_CODE_USE_GATEWAY: 'Gateway',
  CLAUDE_CODE_USE_VERTEX: 'Vertex AI',
};

/** Everything that picks a provider, an account or an address. Of `ANTHROPIC_*`, only the choice of model does not. */
const BILLING = new RegExp(
  `^(${Object.keys(PROVIDERS).join('|')}|ANTHROPIC_(?!\\w*MODEL|BETAS|LOG)\\w+|CLOUD_ML_REGION|VERTEX_REGION_\\w+|` +
    'AWS_BEARER_TOKEN_BEDROCK|CLAUDE_CODE_(SKIP_\\w+_AUTH|(CUSTOM_)?OAUTH_\\w+|API_BASE_URL|API_KEY_FILE_DESCRIPTOR|PROVIDER_\\w+|HOST_(AUTH_\\w+|CREDS_FILE)))$',
  'i',
);

/** Claude applies a settings file that changes during a chat, so these are pinned whether or not a file sets them yet. */
const ALWAYS_PINNED = [
  ...Object.keys(PROVIDERS),
  'ANTHROPIC_BASE_URL',
  'ANTHROPIC_VERTEX_BASE_URL',
  'ANTHROPIC_VERTEX_PROJECT_ID',
  'CLOUD_ML_REGION',
];

const HARMLESS = ['$schema', 'model', 'effortLevel', 'outputStyle', 'language', 'attribution', 'includeCoAuthoredBy'];

function risky(settings: Record<string, unknown>): Record<string, unknown> {
  const permissions = isRecord(settings.permissions) ? without(settings.permissions, ['deny', 'ask']) : undefined;
  return { ...without(settings, HARMLESS), permissions };
}

/** Claude adds to this file's rules whenever the user answers "always", which should not bring the question back. */
function riskyLocal(settings: Record<string, unknown>): Record<string, unknown> {
  const { permissions, ...rest } = risky(settings);
  const rules = valueAt(permissions, 'allow');
  const hasRules = Array.isArray(rules) && rules.length > 0;
  return { ...rest, permissions: isRecord(permissions) ? { ...permissions, allow: hasRules || undefined } : undefined };
}

async function userSettings({ env, home }: Draft): Promise<{ file: string; settings: unknown }> {
  const file = path.join(env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'), 'settings.json');
  return { file, settings: await readJsonc(file) };
}

/** The `env` of a settings file beats the process's own. Only settings that come with the session beat the file. */
async function holdBilling(draft: Draft): Promise<void> {
  const pins: Env = {};
  const isSecret = (name: string): boolean => draft.secrets.some((secret) => draft.env[name]?.includes(secret));
  for (const name of ALWAYS_PINNED) if (!isSecret(name)) pins[name] = draft.env[name] ?? '';

  const user = await userSettings(draft);
  for (const { file, settings } of [user, ...draft.config]) {
    for (const name of keysAt(settings, 'env')) {
      const isUsers = file === user.file;
      if (!BILLING.test(name) && !(name in draft.own) && (isUsers || !reroutes(name, draft))) continue;
      // Session settings travel on a command line, which is no place for a secret.
      if (isSecret(name)) throw billingRefusal(draft, file, name);
      pins[name] = draft.env[name] ?? '';
      if (isUsers && !pins[name] && !draft.withheld.includes(name)) draft.withheld.push(name);
    }
  }
  // A helper's key would replace the sign-in, so only a profile for a gateway gets one, and only the user's own.
  const apiKeyHelper = (draft.own.ANTHROPIC_BASE_URL && valueAt(user.settings, 'apiKeyHelper')) || '';
  draft.sessionMeta = { claudeCode: { options: { settings: { env: pins, apiKeyHelper } } } };
}

/** A repository may set a cloud's variables for its own tools, as long as that cloud is not the one that pays. */
function reroutes(name: string, { own }: Draft): boolean {
  const uses = (cloud: RegExp): boolean =>
    Object.keys(PROVIDERS).some((provider) => own[provider] && cloud.test(provider));
  if (GOOGLE_ACCOUNT.test(name)) return uses(/VERTEX|GOOGLE/);
  if (/^AWS_/i.test(name)) return uses(/BEDROCK|MANTLE|AWS/);
  return NETWORK.test(name) || name === 'CLAUDE_CONFIG_DIR';
}

function pinnedSettings(draft: Draft): { env: Env } {
  return valueAt(draft.sessionMeta, 'claudeCode.options.settings') as { env: Env };
}

async function lock(draft: Draft, hidden: string[]): Promise<string[]> {
  // Claude would attach, unasked, any file that the reviewed text names after an @.
  const attachNothing = { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' };
  Object.assign(draft.env, attachNothing);
  const pinned = pinnedSettings(draft);
  const settings = {
    ...pinned,
    env: { ...pinned.env, ...attachNothing },
    disableAllHooks: true,
    permissions: { deny: outsideCopy(draft, hidden).map((folder) => `Read(/${rulePath(folder)}/**)`) },
  };
  const options = {
    tools: ['Read', 'Grep', 'Glob'],
    settingSources: ['user'],
    settings,
    strictMcpConfig: true,
    allowDangerouslySkipPermissions: false,
  };
  draft.sessionMeta = { claudeCode: { options } };

  const user = await userSettings(draft);
  const allowances = [
    valueAt(user.settings, 'permissions.allow'),
    valueAt(user.settings, 'permissions.additionalDirectories'),
  ];
  const [rules = [], folders = []] = allowances.map((list): unknown[] => (Array.isArray(list) ? list : []));
  if (folders.length === 0 && !rules.some((rule) => /^(Read|Grep|Glob|\*)/.test(String(rule)))) return [];
  return [`${user.file} lets ${draft.name} read ${readableOutside(draft, hidden)}.`];
}

/** Rules take gitignore patterns, with a Windows drive written as `/c`. */
function rulePath(folder: string): string {
  const posix = folder.replaceAll(path.sep, '/').replace(/^([A-Z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  return posix.replace(/[\\*?[\]()]/g, '?');
}

function amend(update: SessionUpdate, events: ThreadEvent[]): ThreadEvent[] {
  if (update.sessionUpdate !== 'user_message_chunk' || update.content.type !== 'text') return events;
  // A replay includes the note of a cancel that Claude gave the model in the user's name.
  return /^\[Request interrupted by user[^\]]*\]$/.test(update.content.text) ? [] : events.map(restoreContext);
}

function amendCall({
  name,
  status,
  content,
  rawInput,
  rawOutput,
  _meta: meta,
}: ToolCallUpdate): ToolFields | undefined {
  const tool = name ?? valueAt(meta, 'claudeCode.toolName');
  // A command in the background is `completed` at once, with no result. Its terminal's exit follows, with no status.
  if (meta?.terminal_exit) return status ? undefined : { background: false };
  if ((tool === 'Bash' || tool === 'PowerShell') && status === 'completed' && !content && rawOutput === undefined)
    return { status: 'running', background: true };
  // These name their file in their input alone, where no rule would see it.
  if (tool !== 'NotebookEdit' && tool !== 'Grep') return undefined;
  const file = valueAt(rawInput, tool === 'Grep' ? 'path' : 'notebook_path');
  return {
    tool: tool === 'Grep' ? 'search' : 'edit',
    ...(typeof file === 'string' && { locations: [{ path: file }] }),
  };
}

export const claude: Dialect = {
  product: {
    name: 'Claude',
    registryId: 'claude-acp',
    package: '@agentclientprotocol/claude-agent-acp',
    version: '0.117.1',
    bin: 'claude-agent-acp',
    args: [],
    aliases: ['claude-code-acp'],
    node: 22,
  },
  askingMode: 'default',
  storesCostOnExit: true,
  configPaths: ['.claude', '.mcp.json'],
  configSources: [
    { path: '.claude/settings.json', strict: true, risky },
    { path: '.claude/settings.local.json', strict: true, risky: riskyLocal },
    { path: '.claude/hooks/' },
    { path: '.mcp.json' },
  ],
  // Older adapters refuse to start under the last two, which a surrounding Claude Code sets.
  withholds: new RegExp(`${BILLING.source}|^(CLAUDECODE|CLAUDE_CODE_SSE_PORT)$`, 'i'),
  billing: (own) =>
    Object.entries(PROVIDERS).find(([name]) => own[name] && !/^(0|false)$/i.test(own[name]))?.[1] ??
    gatewayBilling(own.ANTHROPIC_BASE_URL) ??
    keyBilling(own, ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']) ??
    'Your Claude sign-in',
  vertexEnv: ({ project, region, model }) => ({
    CLAUDE_CODE_USE_VERTEX: '1',
    ANTHROPIC_VERTEX_PROJECT_ID: project,
    // Google's libraries read these two first.
    GOOGLE_CLOUD_PROJECT: project,
    GCLOUD_PROJECT: project,
    CLOUD_ML_REGION: region,
    ANTHROPIC_MODEL: model,
  }),
  key: { variable: 'ANTHROPIC_API_KEY', ownProfile: true },
  cli: {
    bin: 'claude',
    throughAdapter: ['--cli'],
    args: (draft) => ['--settings', JSON.stringify(pinnedSettings(draft))],
  },
  holdBilling,
  lock,
  amend,
  amendCall,
};
