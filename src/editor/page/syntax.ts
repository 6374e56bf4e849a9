// Themes and grammars, taken from the extensions that give them to the editor.
import { readFile } from 'node:fs/promises';
import { parse as parseWithComments } from 'jsonc-parser';
import * as vscode from 'vscode';
import type { Grammar, ThemeRule } from '../../model/highlighting.ts';

/** Markdown alone embeds some sixty languages, which a code block can do without. */
const MAX_GRAMMARS = 8;

interface Contributions {
  themes: { id?: string; label?: string; path: string };
  grammars: { language?: string; scopeName: string; path: string };
  languages: { id: string; aliases?: string[]; extensions?: string[] };
}

interface ThemeFile {
  include?: string;
  tokenColors?: ThemeRule[] | string;
}

type Customizations = { textMateRules?: ThemeRule[] } & Record<`[${string}]`, { textMateRules?: ThemeRule[] }>;

export async function themeRules(id: string): Promise<ThemeRule[]> {
  const theme = contributed('themes').find((candidate) => (candidate.id ?? candidate.label) === id);
  const rules = theme ? await readRules(vscode.Uri.joinPath(theme.root, theme.path)) : [];
  if (rules.length === 0) return [];
  const custom = vscode.workspace.getConfiguration('editor').get<Customizations>('tokenColorCustomizations');
  return [...rules, ...(custom?.textMateRules ?? []), ...(custom?.[`[${id}]`]?.textMateRules ?? [])];
}

export async function grammarsFor(label: string): Promise<Grammar[]> {
  const languages = contributed('languages');
  const language =
    languages.find(({ id, aliases }) => id === label || aliases?.some((alias) => alias.toLowerCase() === label)) ??
    languages.find(({ extensions }) => extensions?.includes(`.${label}`));
  const known = contributed('grammars');
  const own = language && known.findLast((grammar) => grammar.language === language.id);
  const scopes = new Set(own ? [own.scopeName] : []);
  const grammars: Grammar[] = [];
  for (const scope of scopes) {
    const file = known.findLast(({ scopeName }) => scopeName === scope);
    const grammar = file && (await readJson<Grammar>(vscode.Uri.joinPath(file.root, file.path), JSON.parse));
    if (!grammar?.scopeName) continue;
    if (grammars.push(grammar) === MAX_GRAMMARS) break;
    for (const [embedded] of JSON.stringify(grammar).matchAll(/(?<="include":")[^"#$]+/g)) scopes.add(embedded);
  }
  return grammars;
}

function contributed<Point extends keyof Contributions>(point: Point): (Contributions[Point] & { root: vscode.Uri })[] {
  return vscode.extensions.all.flatMap(({ packageJSON, extensionUri }) => {
    const items: unknown = packageJSON.contributes?.[point];
    return Array.isArray(items) ? items.map((item: Contributions[Point]) => ({ ...item, root: extensionUri })) : [];
  });
}

async function readRules(file: vscode.Uri): Promise<ThemeRule[]> {
  const { include, tokenColors } = (await readJson<ThemeFile>(file, parseWithComments)) ?? {};
  const inherited = include ? await readRules(vscode.Uri.joinPath(file, '..', include)) : [];
  return [...inherited, ...(Array.isArray(tokenColors) ? tokenColors : [])];
}

/** Gives nothing for a property list or an unreadable file: the page then uses its built-in colours. */
async function readJson<Shape>(file: vscode.Uri, parse: (text: string) => unknown): Promise<Shape | undefined> {
  try {
    return parse(await readFile(file.fsPath, 'utf8')) as Shape;
  } catch {
    return undefined;
  }
}
