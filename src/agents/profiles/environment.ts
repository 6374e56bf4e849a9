// Builds an agent's environment from the user's, so that the profile alone decides who is billed.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { FailureError } from '../../model/failure.ts';
import { configFailure } from '../config/check.ts';
import type { Env } from '../dialects/dialect.ts';
import { projectOf } from './billing.ts';
import { comparable, mergeEnv } from './env-names.ts';
import type { LauncherHost } from './host.ts';
import type { Profile } from './profile.ts';
import { expand, looksSecret, type Scope } from './variables.ts';

/** Shorter values are switches rather than secrets, and masking them would garble the log. */
const SHORTEST_SECRET = 6;
const PROXY = /^(https?|all)_proxy$/i;

export interface Environment {
  env: Env;
  /** The part of `env` that the profile sets. */
  own: Env;
  withheld: string[];
  secrets: string[];
}

export async function environmentOf(profile: Profile, scope: Scope): Promise<Environment> {
  const { host } = scope;
  const required = profile.vertex ? await vertexEnv(profile, scope) : {};
  const written: Env = {};
  for (const [name, value] of Object.entries(profile.env)) {
    if (value !== null) written[name] = await expand(value, `parley.agents.${profile.id}.env.${name}`, scope);
    else if (comparable(name) in required) throw unsetOnVertex(profile, name);
  }
  const own = mergeEnv(required, written);
  requireVertex(profile, Object.keys(required), own);

  const decided = new Set([...Object.keys(own), ...Object.keys(profile.env)].map(comparable));
  const env: Env = {};
  const withheld: string[] = [];
  const inherited = { ...inheritedEnv(host), ...(profile.vertex && movedCredentials(host)) };
  for (const [name, value] of Object.entries(inherited)) {
    if (decided.has(comparable(name))) continue;
    // A quota project would take the bill from the profile's project.
    const rival =
      profile.dialect.withholds?.test(name) || (profile.vertex && /^GOOGLE_CLOUD_QUOTA_PROJECT$/i.test(name));
    if (!rival) env[name] = value;
    else if (value) withheld.push(name);
  }
  Object.assign(env, own);
  if (![...decided].some((name) => PROXY.test(name))) Object.assign(env, proxyEnv(host, env));
  return { env, own, withheld: withheld.sort(), secrets: [...new Set([...scope.secrets, ...secretsIn(env)])] };
}

/** The values to mask, as far as their names tell. */
export function secretsIn(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (/_proxy$/i.test(name)) return URL.parse(value)?.password || [];
    return looksSecret(name) && value.length >= SHORTEST_SECRET ? value : [];
  });
}

/** The user's environment, less what only makes the editor's own process run as Node. */
export function inheritedEnv(host: LauncherHost): Env {
  const entries = Object.entries(host.env).filter(
    ([name, value]) => value !== undefined && name !== 'ELECTRON_RUN_AS_NODE',
  );
  return Object.fromEntries(entries) as Env;
}

async function vertexEnv(profile: Profile, scope: Scope): Promise<Env> {
  const { host } = scope;
  const project = await expand(projectOf(profile, host), `parley.agents.${profile.id}.env`, scope);
  const { vertex } = host.settings();
  return (
    profile.dialect.vertexEnv?.({ ...vertex, project, model: profile.model || vertex.model }, credentialsFile(host)) ??
    {}
  );
}

function unsetOnVertex({ id }: Profile, variable: string): FailureError {
  const advice = 'Remove that line, or set "vertex": false.';
  return configFailure(`parley.agents.${id}.env unsets ${variable}, which Vertex AI needs.`, advice, ['openSettings']);
}

function requireVertex({ name }: Profile, required: string[], own: Env): void {
  const missing = required.filter((variable) => own[variable] === '');
  if (missing.length > 0) {
    const advice = `It has no value for ${missing.join(', ')}. Set Up Vertex AI asks for a project, a region and a model.`;
    throw configFailure(`${name} is not set up yet.`, advice, ['setUpVertex']);
  }
  const file = own.GOOGLE_APPLICATION_CREDENTIALS;
  if (!required.includes('GOOGLE_APPLICATION_CREDENTIALS') || !file || existsSync(file)) return;
  throw new FailureError({
    cause: 'cloud-credentials',
    title: `${name} needs Google Cloud credentials.`,
    advice: `GOOGLE_APPLICATION_CREDENTIALS would be ${file}, which does not exist. Log in with gcloud to create it.`,
    remedies: ['cloudLogin'],
  });
}

/** Where gcloud keeps Application Default Credentials. */
export function credentialsFile({ env, home }: LauncherHost): string {
  const config = process.platform === 'win32' && env.APPDATA ? env.APPDATA : path.join(home, '.config');
  const gcloud = env.CLOUDSDK_CONFIG || path.join(config, 'gcloud');
  return env.GOOGLE_APPLICATION_CREDENTIALS || path.join(gcloud, 'application_default_credentials.json');
}

/** The agents' Google library knows nothing of CLOUDSDK_CONFIG, and would use another login than gcloud's, or none. */
function movedCredentials(host: LauncherHost): Env {
  const file = credentialsFile(host);
  return host.env.CLOUDSDK_CONFIG && existsSync(file) ? { GOOGLE_APPLICATION_CREDENTIALS: file } : {};
}

/** The editor's proxy setting as variables, unless `env` has a proxy of its own. */
export function proxyEnv(host: LauncherHost, env: Env): Env {
  const { proxy, noProxy = [] } = host.settings();
  if (!proxy || Object.keys(env).some((name) => PROXY.test(name))) return {};
  const exempt = [env.NO_PROXY || env.no_proxy, ...noProxy, 'localhost', '127.0.0.1', '::1'].filter(Boolean).join(',');
  return { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: exempt, ...(env.no_proxy ? { no_proxy: exempt } : {}) };
}
