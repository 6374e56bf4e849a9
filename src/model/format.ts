import type { Cost } from './thread.ts';

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function compact(amount: number): string {
  if (amount < 1000) return String(amount);
  const [unit, suffix] = amount < 999_950 ? [1e3, 'k'] : [1e6, 'M'];
  return `${Number((amount / unit).toFixed(1))}${suffix}`;
}

export function money({ amount, currency }: Cost): string {
  const figure = amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2);
  return currency === 'USD' ? `$${figure}` : `${figure} ${currency}`;
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function relativePath(path: string, folder: string): string {
  return folder && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length))
    ? path.slice(folder.length + 1)
    : path;
}

/** The source of a regular expression that matches just this text. Node 22 has no `RegExp.escape`. */
export function literalPattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
