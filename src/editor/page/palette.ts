import { type IRawThemeSetting, Theme } from '@shikijs/vscode-textmate';
import { type Palette, SCOPES } from '../../model/highlighting.ts';

type ScopePath = Parameters<Theme['match']>[0];

/** The bits of a rule's font style. */
const FONTS = [
  [1, 'fontStyle', 'italic'],
  [2, 'fontWeight', 'bold'],
  [4, 'textDecoration', 'underline'],
] as const;

export function paletteOf(rules: IRawThemeSetting[]): Palette {
  // A rule without a scope colours plain text, for which the page has the editor's own colour.
  const theme = Theme.createFromRawTheme({ settings: rules.filter(({ scope }) => scope) });
  const styles = Object.entries(SCOPES).flatMap(([kind, scopeName]) => {
    const { foregroundId = 0, fontStyle = 0 } = theme.match({ scopeName, parent: null } as ScopePath) ?? {};
    const fonts = FONTS.filter(([bit]) => Math.max(0, fontStyle) & bit).map(([, name, value]) => [name, value]);
    const style = foregroundId ? [['color', theme.getColorMap()[foregroundId]], ...fonts] : fonts;
    return style.length > 0 ? [[kind, Object.fromEntries(style)]] : [];
  });
  return Object.fromEntries(styles) as Palette;
}
