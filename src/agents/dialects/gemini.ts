import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { FailureError } from '../../model/failure.ts';
import { keysAt, valueAt } from '../config/check.ts';
import { readJsonc, readText } from '../config/read.ts';
import { billingRefusal, gatewayBilling, keyBilling, GOOGLE_ACCOUNT, NETWORK, storeFile, without } from './common.ts';
import type { Dialect, Draft } from './dialect.ts';
import { amend, amendCall } from './gemini-wire.ts';

const READ_ONLY_POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 950
`;

const STEERS_GEMINI = /^(GEMINI_(?!MODEL$)|GOOGLE_(API_KEY|GENAI|GEMINI|VERTEX)|CODE_ASSIST_|CLOUD_SHELL$)/i;

const SYSTEM_FOLDERS: Record<string, string> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

async function userSettings({ env, home }: Draft): Promise<{ file: string; settings: unknown }> {
  const file = path.join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json');
  return { file, settings: await readJsonc(file) };
}

/** Gemini takes its sign-in method from the user's settings alone, whatever its variables say. */
async function requireSignIn(draft: Draft): Promise<void> {
  if (draft.signingIn || !(draft.onVertex || draft.own.GEMINI_API_KEY)) return;
  const { file, settings } = await userSettings(draft);
  const method = valueAt(settings, 'security.auth.selectedType');
  const fitting: unknown[] = draft.onVertex ? ['vertex-ai'] : [undefined, 'gemini-api-key', 'gateway'];
  if (fitting.includes(method)) return;
  throw new FailureError({
    cause: 'sign-in',
    title: `${draft.name} was not started, because it would not be billed to ${draft.onVertex ? 'Vertex AI' : 'its key'}.`,
    advice: `Gemini CLI uses the one sign-in method that ${file} names. Sign in to change it.`,
    remedies: ['signIn', 'selectAgent'],
  });
}

async function holdBilling(draft: Draft): Promise<void> {
  for (const { file, settings } of draft.config) {
    if (keysAt(settings, 'security.auth').length > 0) throw billingRefusal(draft, file, 'security.auth');
  }
  await requireSignIn(draft);
  // A key that came with a gateway's address is the gateway's, and must not go to Google in its place.
  if (draft.withheld.includes('GOOGLE_GEMINI_BASE_URL') && draft.env.GEMINI_API_KEY && !draft.own.GEMINI_API_KEY) {
    delete draft.env.GEMINI_API_KEY;
    draft.withheld.push('GEMINI_API_KEY');
  }
  // Parley starts agents only in a trusted workspace, and has asked about this one's config.
  draft.env.GEMINI_CLI_TRUST_WORKSPACE ??= 'true';
  draft.env.GEMINI_CLI_NO_RELAUNCH ??= 'true';

  // Gemini fills unset variables from a `.env` file, but leaves alone one that is set and empty.
  const files = draft.folders.flatMap((folder) => [path.join(folder, '.gemini', '.env'), path.join(folder, '.env')]);
  for (const text of await Promise.all(files.map(readText))) {
    for (const [, name = ''] of (text ?? '').matchAll(/^\s*(?:export\s+)?(\w+)\s*[=:]/gm)) {
      if ([STEERS_GEMINI, GOOGLE_ACCOUNT, NETWORK].some((pattern) => pattern.test(name))) draft.env[name] ??= '';
    }
  }
}

async function lock(draft: Draft): Promise<string[]> {
  draft.env.GEMINI_CLI_TRUST_WORKSPACE = 'false';
  draft.args.push('--admin-policy', await storeFile(draft, 'read-only.toml', READ_ONLY_POLICY));
  // The editor's Gemini companion names the real workspace here.
  delete draft.env.GEMINI_CLI_IDE_WORKSPACE_PATH;

  const gaps: string[] = [];
  const policies = path.join(SYSTEM_FOLDERS[process.platform] ?? '/etc/gemini-cli', 'policies');
  if ((await readdir(policies).catch(() => [])).some((name) => name.endsWith('.toml'))) {
    gaps.push(`${draft.name} ignores the read-only policy, because ${policies} has policies of its own.`);
  }
  const { file, settings } = await userSettings(draft);
  const included = valueAt(settings, 'context.includeDirectories');
  if (Array.isArray(included) && included.length > 0) {
    gaps.push(`${file} lets ${draft.name} read the folders in context.includeDirectories.`);
  }
  return gaps;
}

export const gemini: Dialect = {
  product: {
    name: 'Gemini',
    registryId: 'gemini',
    package: '@google/gemini-cli',
    version: '0.72.0',
    bin: 'gemini',
    args: ['--acp'],
    node: 20,
  },
  askingMode: 'default',
  readsMissingFileAsEmpty: true,
  takesContextAsText: true,
  configPaths: ['.gemini'],
  configSources: [
    { path: '.gemini/settings.json', strict: true, risky: (settings) => without(settings, ['$schema', 'ui', 'model']) },
    { path: '.gemini/.env' },
    { path: '.gemini/hooks/' },
    { path: '.gemini/policies/' },
  ],
  // GEMINI_API_KEY passes: Gemini uses it only when a key is the sign-in that the user chose, or none is.
  withholds:
    /^(GOOGLE_(API_KEY|GENAI_USE_\w+|\w+_BASE_URL|CLOUD_(PROJECT(_ID)?|QUOTA_PROJECT|LOCATION|ACCESS_TOKEN))|GEMINI_(CLI_USE_COMPUTE_ADC|CLI_CUSTOM_HEADERS|CLI_AUTH_OVERRIDE|DEFAULT_AUTH_TYPE)|CODE_ASSIST_ENDPOINT|CLOUD_SHELL)$/i,
  billing: (own) =>
    gatewayBilling(own.GOOGLE_GEMINI_BASE_URL) ??
    keyBilling(own, ['GEMINI_API_KEY', 'GOOGLE_API_KEY']) ??
    'Your Gemini sign-in or key',
  vertexEnv: ({ project, region }) => ({
    GOOGLE_GENAI_USE_VERTEXAI: 'true',
    GOOGLE_CLOUD_PROJECT: project,
    GOOGLE_CLOUD_LOCATION: region,
  }),
  key: { variable: 'GEMINI_API_KEY', method: 'gemini-api-key', ownProfile: false },
  sharedSignIn: {
    vertexMethod: 'vertex-ai',
    warning:
      'Gemini CLI keeps one sign-in method, which it uses in your terminal too. Changing it signs you out of any Google account that it has stored.',
  },
  signsInFromCli: true,
  holdBilling,
  lock,
  amend,
  amendCall,
};
