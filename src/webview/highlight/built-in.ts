// For a remote extension host, which is not given the editor's own themes and grammars.
import type { Grammar, ThemeRule } from '../../model/highlighting.ts';

type Load = () => Promise<{ default: Grammar[] }>;

const GRAMMARS: [labels: string, load: Load][] = [
  ['ts typescript mts cts', () => import('shiki/langs/typescript.mjs')],
  ['tsx jsx js javascript mjs cjs', () => import('shiki/langs/tsx.mjs')],
  ['py python', () => import('shiki/langs/python.mjs')],
  ['sh bash zsh shell shellscript', () => import('shiki/langs/shellscript.mjs')],
  ['json jsonc jsonl', () => import('shiki/langs/jsonc.mjs')],
  ['yaml yml', () => import('shiki/langs/yaml.mjs')],
  ['toml', () => import('shiki/langs/toml.mjs')],
  ['go golang', () => import('shiki/langs/go.mjs')],
  ['rs rust', () => import('shiki/langs/rust.mjs')],
  ['java', () => import('shiki/langs/java.mjs')],
  ['c h cpp c++ cc hpp', () => import('shiki/langs/c.mjs')],
  ['cs c# csharp', () => import('shiki/langs/csharp.mjs')],
  ['css scss', () => import('shiki/langs/css.mjs')],
  ['xml html svg', () => import('shiki/langs/xml.mjs')],
  ['sql', () => import('shiki/langs/sql.mjs')],
  ['diff patch', () => import('shiki/langs/diff.mjs')],
];

/** The language's own grammar comes first. */
export async function builtInGrammars(language: string): Promise<Grammar[]> {
  const load = GRAMMARS.find(([labels]) => labels.split(' ').includes(language))?.[1];
  return load ? (await load()).default.toReversed() : [];
}

export async function builtInRules(dark: boolean): Promise<ThemeRule[]> {
  const theme = await (dark ? import('shiki/themes/dark-plus.mjs') : import('shiki/themes/light-plus.mjs'));
  return theme.default.tokenColors ?? [];
}
