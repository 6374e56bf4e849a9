// A theme's rules for code, read from the extension that gives it to the editor.
import { readFile } from 'node:fs/promises';
import type { IRawThemeSetting } from '@shikijs/vscode-textmate';
import { parse } from 'jsonc-parser';
import * as vscode from 'vscode';
import type { Palette, PaletteRequest } from '../../model/highlighting.ts';
import { paletteOf } from './palette.ts';

interface Contribution {
  id?: string;
  label?: string;
  path: string;
}

interface ThemeFile {
  include?: string;
  tokenColors?: IRawThemeSetting[] | string;
}

interface Customization {
  textMateRules?: IRawThemeSetting[];
}

export async function themePalette({ theme, dark }: PaletteRequest): Promise<Palette> {
  const file = themeFile(theme);
  const own = file ? await readRules(file) : [];
  const custom = vscode.workspace
    .getConfiguration('editor')
    .get<Customization & Record<`[${string}]`, Customization>>('tokenColorCustomizations');
  return paletteOf([
    ...(own.length > 0 ? own : await standardRules(dark)),
    ...(custom?.textMateRules ?? []),
    ...(custom?.[`[${theme}]`]?.textMateRules ?? []),
  ]);
}

function themeFile(name: string): vscode.Uri | undefined {
  for (const { packageJSON, extensionUri } of vscode.extensions.all) {
    const themes: unknown = packageJSON.contributes?.themes;
    const theme = Array.isArray(themes) && (themes as Contribution[]).find(({ id, label }) => (id ?? label) === name);
    if (theme) return vscode.Uri.joinPath(extensionUri, theme.path);
  }
  return undefined;
}

/** Gives none for a property list or an unreadable file. */
async function readRules(file: vscode.Uri): Promise<IRawThemeSetting[]> {
  const text = await readFile(file.fsPath, 'utf8').catch(() => '');
  const { include, tokenColors } = (parse(text) as ThemeFile | undefined) ?? {};
  const inherited = include ? await readRules(vscode.Uri.joinPath(file, '..', include)) : [];
  return [...inherited, ...(Array.isArray(tokenColors) ? tokenColors : [])];
}

/** Over SSH and in containers, the themes stay on the user's machine, out of the extension host's sight. */
async function standardRules(dark: boolean): Promise<IRawThemeSetting[]> {
  const theme = await (dark ? import('@shikijs/themes/dark-plus') : import('@shikijs/themes/light-plus'));
  return theme.default.tokenColors ?? [];
}
