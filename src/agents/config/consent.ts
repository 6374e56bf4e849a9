import path from 'node:path';
import type { Place } from '../launch.ts';
import { isInside, resolveLinks } from '../paths.ts';
import type { ConfigFile } from './repository.ts';

export interface ConsentRequest {
  /** The display name of the agent that is about to start. */
  agent: string;
  /** `agent`: it loads these files by itself. `mcp`: Parley would pass it their servers. */
  purpose: 'agent' | 'mcp';
  files: { file: string; keys: string[]; changed: boolean }[];
}

export interface ConsentHost {
  /** The digest that the user last allowed for a file. */
  allowed(file: string): string | undefined;
  allow(digests: Record<string, string>): Promise<void>;
  /** Undefined if the user has put the answer off, to read the files first. */
  ask(request: ConsentRequest): Promise<boolean | undefined>;
}

/** The file in the workspace that one in a copy of it stands for. A copy has the consents of its origin. */
export async function originalOf(file: string, place: Place): Promise<string> {
  const [cwd, origin] = await Promise.all([resolveLinks(place.cwd), resolveLinks(place.origin ?? place.cwd)]);
  return isInside(cwd, file) ? path.join(origin, path.relative(cwd, file)) : file;
}

/** Asks once for each version of a file, one question at a time. */
export class Consent {
  readonly #host: ConsentHost;
  readonly #open = new Map<string, Promise<boolean>>();
  /** A chat can do without MCP servers, so a refusal of them holds until the window closes. */
  readonly #refused = new Set<string>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(host: ConsentHost) {
    this.#host = host;
  }

  async obtain(about: Omit<ConsentRequest, 'files'>, configs: ConfigFile[], place: Place): Promise<boolean> {
    const wanted: (Required<Omit<ConfigFile, 'settings'>> & { original: string })[] = [];
    for (const { file, digest, keys } of configs) {
      const original = await originalOf(file, place);
      if (digest && this.#host.allowed(original) !== digest) wanted.push({ file, original, digest, keys });
    }
    if (wanted.length === 0) return true;

    const question = JSON.stringify(wanted.map(({ original, digest }) => [original, digest]));
    if (about.purpose === 'mcp' && this.#refused.has(question)) return false;
    const open = this.#open.get(question);
    if (open) return open;

    const answer = this.#last
      .then(async () => {
        // The question before this one may have covered some of the files.
        const left = wanted.filter(({ original, digest }) => this.#host.allowed(original) !== digest);
        if (left.length === 0) return true;
        const files = left.map(({ file, original, keys }) => ({ file, keys, changed: !!this.#host.allowed(original) }));
        const allowed = await this.#host.ask({ ...about, files });
        if (allowed === false) this.#refused.add(question);
        if (!allowed) return false;
        await this.#host.allow(Object.fromEntries(left.map(({ original, digest }) => [original, digest])));
        return true;
      })
      .finally(() => this.#open.delete(question));
    this.#open.set(question, answer);
    this.#last = answer.catch(() => undefined);
    return answer;
  }
}
