// Builds an agent's environment from the user's, so that the profile alone decides who is billed.
import path from 'node:path';
import { configFailure } from '../config/check.ts';
import type { Env } from '../dialects/dialect.ts';
import type { AgentSettings, LauncherHost } from './host.ts';
import type { Profile } from './profile.ts';
import { expand, looksSecret, type Scope } from './variables.ts';

/** Shorter values are switches rather than secrets, and masking them would garble the log. */
const SHORTEST_SECRET = 6;

export interface Environment {
  env: Env;
  /** The part of `env` that the profile sets. */
  own: Env;
  withheld: string[];
  secrets: string[];
}

export async function environmentOf(profile: Profile, scope: Scope): Promise<Environment> {
  const { host } = scope;
  const settings = host.settings();
  const own = profile.vertex ? vertexEnv(profile, host) : {};
  for (const [name, value] of Object.entries(profile.env)) {
    if (value === null) delete own[name];
    else own[name] = await expand(value, `parley.agents.${profile.id}.env.${name}`, scope);
  }

  const decided = new Set([...Object.keys(own), ...Object.keys(profile.env)].map(comparable));
  const env: Env = {};
  const withheld: string[] = [];
  for (const [name, value] of Object.entries(inheritedEnv(host))) {
    if (decided.has(comparable(name))) continue;
    // A quota project would take the bill from the profile's project.
    const rival = profile.dialect.withholds?.test(name) || (profile.vertex && name === 'GOOGLE_CLOUD_QUOTA_PROJECT');
    if (!rival) env[name] = value;
    else if (value) withheld.push(name);
  }
  Object.assign(env, own);
  if (![...Object.keys(env), ...decided].some((name) => /^(https?|all)_proxy$/i.test(name))) {
    Object.assign(env, proxyEnv(settings, env));
  }

  const named = Object.entries(env).flatMap(([name, value]) => {
    if (/_proxy$/i.test(name)) return URL.parse(value)?.password ?? [];
    return looksSecret(name) && value.length >= SHORTEST_SECRET ? value : [];
  });
  return { env, own, withheld: withheld.sort(), secrets: [...new Set([...scope.secrets, ...named])].filter(Boolean) };
}

/** The user's environment, less what only makes the editor's own process run as Node. */
export function inheritedEnv(host: LauncherHost): Env {
  const entries = Object.entries(host.env).filter(
    ([name, value]) => value !== undefined && name !== 'ELECTRON_RUN_AS_NODE',
  );
  return Object.fromEntries(entries) as Env;
}

function comparable(name: string): string {
  return process.platform === 'win32' ? name.toUpperCase() : name;
}

function vertexEnv(profile: Profile, host: LauncherHost): Env {
  const { vertex } = host.settings();
  const missing = (['project', 'region'] as const).find((key) => !vertex[key]);
  if (missing) {
    throw configFailure(
      `${profile.name} needs a Google Cloud ${missing}.`,
      `Set up Vertex AI, or set parley.vertex.${missing}.`,
      ['setUpVertex'],
    );
  }
  return profile.dialect.vertexEnv?.({ ...vertex, model: profile.model || vertex.model }, credentialsFile(host)) ?? {};
}

/** Where Google's libraries look for Application Default Credentials. */
export function credentialsFile({ env, home }: LauncherHost): string {
  const config = process.platform === 'win32' && env.APPDATA ? env.APPDATA : path.join(home, '.config');
  const gcloud = env.CLOUDSDK_CONFIG || path.join(config, 'gcloud');
  return env.GOOGLE_APPLICATION_CREDENTIALS || path.join(gcloud, 'application_default_credentials.json');
}

function proxyEnv({ proxy, noProxy = [] }: AgentSettings, env: Env): Env {
  if (!proxy) return {};
  const exempt = [env.NO_PROXY || env.no_proxy, ...noProxy, 'localhost', '127.0.0.1', '::1'].filter(Boolean).join(',');
  return { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: exempt, ...(env.no_proxy ? { no_proxy: exempt } : {}) };
}
