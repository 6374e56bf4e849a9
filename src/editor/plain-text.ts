const ZERO_WIDTH_SPACE = '\u200b';
// Characters that reorder or hide text could make a command read as another.
const INVISIBLE = /[\u202a-\u202e\u2066-\u2069\p{Cc}]/gu;

/** Notifications turn `[x](command:…)` into a link. */
export function inNotification(text: string): string {
  return oneLine(text.replace(/\s*\n\s*/g, ' ')).replaceAll('](', `]${ZERO_WIDTH_SPACE}(`);
}

/** Quick-picks and the status bar turn `$(name)` into an icon, which would hide a command substitution. */
export function inLabel(text: string): string {
  return oneLine(text).replaceAll('$(', `$${ZERO_WIDTH_SPACE}(`);
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function oneLine(text: string): string {
  return text.replace(/\r?\n/g, ' ⏎ ').replaceAll('\t', ' ').replace(INVISIBLE, '�');
}
