// Takes the keys out of a profile, so that the settings hold only their names.
import { mask } from '../../model/mask.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { looksSecret } from '../profiles/variables.ts';
import type { Entry } from './proposal.ts';

/** A token from an agent's own sign-in, which is that program's alone to handle. */
export function isSignInToken(name: string, dialect: Dialect): boolean {
  return /OAUTH\w*_TOKEN$/i.test(name) || (/(ACCESS|REFRESH)_TOKEN$/i.test(name) && !!dialect.withholds?.test(name));
}

export function withoutKeys(entry: Entry, id: string): { entry: Entry; secrets: Record<string, string> } {
  const secrets: Record<string, string> = {};
  function hide(name: string, value: string, place: string): string {
    if (!value || /^\$\{(env|secret):[^{}]+\}$/.test(value)) return value;
    if (!isSecretName(name) && mask(value, []) === value) return value;
    const variable = /^\$\{?([A-Z_][A-Z\d_]*)\}?$/.exec(value)?.[1];
    if (variable) return `\${env:${variable}}`;
    secrets[`${id}.${place}`] = value;
    return `\${secret:${id}.${place}}`;
  }

  const env = Object.entries(entry.env ?? {}).map(([name, value]) => [name, value && hide(name, value, name)] as const);
  const args = entry.args?.map((arg, index, all) => {
    const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(arg) ?? [];
    if (name) return `${name}=${hide(name, value, `arg${index}`)}`;
    const option = all[index - 1] ?? '';
    return hide(/^--?[\w-]+$/.test(option) && !arg.startsWith('-') ? option : '', arg, `arg${index}`);
  });
  return {
    entry: { ...entry, ...(args && { args }), ...(env.length > 0 && { env: Object.fromEntries(env) }) },
    secrets,
  };
}

function isSecretName(name: string): boolean {
  return (
    looksSecret(name) || /(^|[_-])(API[_-]?KEY|BEARER|SECRET|PAT|PASSWD)([_-]|$)(?!(FILE|PATH|ENV|HELPER))/i.test(name)
  );
}
