import path from 'node:path';
import { configFailure } from '../config/check.ts';
import type { LauncherHost } from './host.ts';

/** Where `${secret:name}` is kept in SecretStorage. */
export function secretKey(name: string): string {
  return `parley.secret.${name}`;
}

/** The names in every `${secret:…}` that a setting holds. */
export function secretNames(setting: unknown): string[] {
  const uses = JSON.stringify(setting ?? '').matchAll(/\$\{secret:([^{}]+)\}/g);
  return [...new Set(Array.from(uses, ([, name = '']) => name))];
}

export interface Scope {
  host: LauncherHost;
  /** The value of `${workspaceFolder}`. */
  folder: string;
  /** Collects every secret that is used, for masking. */
  secrets: string[];
  /** Values of further variables, by the text between the braces. */
  more?(variable: string): Promise<string | undefined>;
}

export function looksSecret(name: string): boolean {
  return /(KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION|HEADERS)$/i.test(name);
}

/** Expands `~` and `${…}` once: a value that holds such text keeps it. `where` names the setting, for errors. */
export async function expand(text: string, where: string, scope: Scope): Promise<string> {
  const parts = text.replace(/^~(?=$|[\\/])/, '${userHome}').split(/\$\{([^{}]+)\}/);
  let result = '';
  for (const [index, part] of parts.entries()) result += index % 2 ? await valueOf(part, where, scope) : part;
  return result;
}

export async function expandAll(texts: string[], where: string, scope: Scope): Promise<string[]> {
  const expanded: string[] = [];
  for (const text of texts) expanded.push(await expand(text, where, scope));
  return expanded;
}

async function valueOf(variable: string, where: string, scope: Scope): Promise<string> {
  const { host, folder, secrets } = scope;
  if (variable === 'userHome') return host.home;
  if (variable === 'workspaceFolder') return folder;
  if (variable === 'workspaceFolderBasename') return path.basename(folder);
  if (variable === 'pathSeparator' || variable === '/') return path.sep;

  const [, kind, name = ''] = /^(env|secret):(.+)$/.exec(variable) ?? [];
  if (!kind) return (await scope.more?.(variable)) ?? `\${${variable}}`;
  const value = kind === 'env' ? host.env[name] : await host.secret(name);
  // An empty key or address would quietly fall back to another account.
  if (!value) {
    throw kind === 'env'
      ? configFailure(
          `${where} needs the variable ${name}, which is ${value === '' ? 'empty' : 'not set'}.`,
          'Set it and restart the editor, or change the setting.',
          ['openSettings'],
        )
      : configFailure(
          `The secret "${name}" is not stored.`,
          `${where} needs it. Enter it with Sign In or Set Secret.`,
          ['signIn', 'openSettings'],
        );
  }
  if (kind === 'secret' || looksSecret(name)) secrets.push(value);
  return value;
}
