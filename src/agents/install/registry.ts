// The public list of ACP agents: fetched, cached and turned into releases for this machine.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { replaceFile } from '../../disk/replace-file.ts';
import { messageOf } from '../../model/failure.ts';
import { checked, valueAt } from '../config/check.ts';
import { parseJsonc, readJsonc } from '../config/read.ts';
import { download } from './download.ts';
import { idSchema, versionSchema, type Release } from './release.ts';

const CACHE_VERSION = 1;
const MAX_BYTES = 10 * 2 ** 20;
const TIMEOUT_MS = 15_000;

const launch = { args: z._default(z.array(z.string()), []), env: z._default(z.record(z.string(), z.string()), {}) };
const packageSchema = z.optional(z.object({ package: z.string(), ...launch }));
const binarySchema = z.object({ archive: z.string(), cmd: z.string(), sha256: z.optional(z.string()), ...launch });
const entrySchema = z.object({
  id: idSchema,
  name: z.string(),
  version: versionSchema,
  description: z._default(z.string(), ''),
  distribution: z.object({
    npx: packageSchema,
    uvx: packageSchema,
    binary: z.optional(z.record(z.string(), binarySchema)),
  }),
});

/** A package by its name, then perhaps a version. A path, a URL or an option is no package. */
const SPECIFIERS = {
  npx: /^((?:@\w[\w.-]*\/)?\w[\w.-]*)(?<!\.tgz|\.tar|\.tar\.gz)(?:@([\w.+^~-]+))?$/,
  uvx: /^(\w[\w.-]*(?:\[[\w,.-]+\])?)(?:(?:==|@|>=|~=)([\w.+-]+))?$/,
};

export interface Listing {
  id: string;
  name: string;
  description: string;
  /** Absent if the agent has no build for this machine. */
  release?: Release;
}

export interface Registry {
  listings: Listing[];
  /** A sentence for each entry that was left out. */
  problems: string[];
}

export function platformKey(platform: string = process.platform, arch: string = process.arch): string {
  return `${platform === 'win32' ? 'windows' : platform}-${{ arm64: 'aarch64', x64: 'x86_64' }[arch] ?? arch}`;
}

export function parseRegistry(document: unknown, platform = platformKey()): Registry {
  const [agents, version] = [valueAt(document, 'agents'), String(valueAt(document, 'version'))];
  if (parseInt(version) > 1) throw new Error(`The registry has format ${version}. Update Parley to read it.`);
  if (!Array.isArray(agents)) throw new Error('The address does not serve an ACP registry.');
  const registry: Registry = { listings: [], problems: [] };
  for (const [index, agent] of agents.entries()) {
    try {
      const entry = checked(entrySchema, agent, `agents.${index}`);
      const { id, name, description } = entry;
      registry.listings.push({ id, name, description, release: releaseOf(entry, platform) });
    } catch (error) {
      registry.problems.push(messageOf(error));
    }
  }
  return registry;
}

/** A binary comes first, because it needs no package manager. */
function releaseOf(entry: z.infer<typeof entrySchema>, platform: string): Release | undefined {
  const { id, name, version, distribution } = entry;
  const binary = distribution.binary?.[platform];
  if (binary) {
    const { args, env, ...source } = binary;
    return { id, name, version, args, env, source: { kind: 'binary', ...source } };
  }
  const kind = distribution.npx ? 'npx' : 'uvx';
  // Windows on Arm runs x64 programs too.
  if (!distribution[kind]) return platform === 'windows-aarch64' ? releaseOf(entry, 'windows-x86_64') : undefined;
  const { package: specifier, args, env } = distribution[kind];
  const [, packageName, pinned] = SPECIFIERS[kind].exec(specifier) ?? [];
  if (!packageName) throw new Error(`${id}: "${specifier}" is not the name of a package.`);
  const exact = versionSchema.safeParse(pinned).data ?? version;
  return { id, name, version: exact, args, env, source: { kind, package: packageName } };
}

export async function fetchRegistry(storage: string, url: string, signal?: AbortSignal): Promise<Registry> {
  const signals = [AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])];
  const document = parseJsonc(await text(download(url, MAX_BYTES, AbortSignal.any(signals))), 'The registry');
  const registry = parseRegistry(document);
  if (!(Number(valueAt(await readCache(storage), 'version')) > CACHE_VERSION)) {
    await mkdir(storage, { recursive: true });
    await replaceFile(cacheFile(storage), JSON.stringify({ version: CACHE_VERSION, url, document }));
  }
  return registry;
}

/** What `url` served last time. */
export async function cachedRegistry(storage: string, url: string): Promise<Registry | undefined> {
  const schema = z.object({
    version: z.literal(CACHE_VERSION),
    url: z.literal(url),
    document: z.looseObject({ agents: z.array(z.unknown()) }),
  });
  const cache = schema.safeParse(await readCache(storage)).data;
  return cache && parseRegistry(cache.document);
}

function readCache(storage: string): Promise<unknown> {
  return readJsonc(cacheFile(storage)).catch(() => undefined);
}

function cacheFile(storage: string): string {
  return path.join(storage, 'registry.json');
}
