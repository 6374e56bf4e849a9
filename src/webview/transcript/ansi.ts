// Turns terminal output into styled text.
import Anser from 'anser';

export interface Styled {
  text: string;
  style: Record<string, string | undefined> | undefined;
}

const ESCAPE = '\u001b';
const BELL = '\u0007';
const STYLE_CODE = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g');
const OTHER_CODE = new RegExp(
  `${ESCAPE}(?:\\][^${BELL}${ESCAPE}\\n]*(?:${BELL}|${ESCAPE}\\\\)?|\\[[0-?]*[ -/]*[@-ln-~]|[()][A-Z\\d]|[=>78M])`,
  'g',
);

/** `before` is the output that precedes this, whose last styles still apply. */
export function styledOutput(output: string, before = ''): Styled[] {
  const carried = before.match(STYLE_CODE)?.slice(-8).join('') ?? '';
  return Anser.ansiToJson(carried + settle(output), { use_classes: true, remove_empty: true }).map((part) => {
    const style = {
      color: colour(part.fg, part.fg_truecolor),
      backgroundColor: colour(part.bg, part.bg_truecolor),
      fontWeight: part.decorations.includes('bold') ? 'bold' : undefined,
      fontStyle: part.decorations.includes('italic') ? 'italic' : undefined,
      textDecoration: part.decorations.includes('underline') ? 'underline' : undefined,
    };
    return { text: part.content, style: Object.values(style).some(Boolean) ? style : undefined };
  });
}

export function plainOutput(output: string): string {
  return settle(output).replace(STYLE_CODE, '');
}

/** Drops cursor and title codes, and of a line that was redrawn, such as a progress bar, all but the last. */
function settle(output: string): string {
  const lines = output.replace(OTHER_CODE, '').split('\n');
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}

function colour(name: string | null, rgb: string | null): string | undefined {
  if (!name) return undefined;
  if (name === 'ansi-truecolor') return `rgb(${rgb})`;
  const index = Number(name.replace('ansi-palette-', '')) - 16;
  if (Number.isNaN(index))
    return `var(--vscode-terminal-${name.replace(/-(.)/g, (_, first: string) => first.toUpperCase())})`;
  const cube = [36, 6, 1].map((step) => Math.floor(index / step) % 6).map((level) => level && level * 40 + 55);
  const grey = (index - 216) * 10 + 8;
  return `rgb(${(index < 216 ? cube : [grey, grey, grey]).join(', ')})`;
}
