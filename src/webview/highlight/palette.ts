// The colours of the editor's theme, also of one that is only previewed.
import { effect, signal } from '@preact/signals';
import type { Palette } from '../../model/highlighting.ts';
import { post, receive } from '../host.ts';

const { body } = document;
const theme = signal(body.dataset.vscodeThemeId ?? '');
/** The host reads no theme until a chat shows code. */
const wanted = signal(false);

export const palette = signal<Palette>({}, { watched: () => void (wanted.value = true) });

new MutationObserver(() => (theme.value = body.dataset.vscodeThemeId ?? '')).observe(body, {
  attributeFilter: ['data-vscode-theme-id'],
});

effect(() => {
  const dark = !body.matches('.vscode-light, .vscode-high-contrast-light');
  if (wanted.value) post({ type: 'needPalette', theme: theme.value, dark });
});

receive('palette', (reply) => {
  if (reply.theme === theme.value) palette.value = reply.palette;
});
