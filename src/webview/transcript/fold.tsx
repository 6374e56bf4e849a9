import { effect, signal, useComputed } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../controls.tsx';
import { recall, remember } from '../memory.ts';
import { chatId } from '../replica.ts';
import { following } from '../scroll/follow.ts';

/** The folds that the reader or find has opened or closed. The others follow their entry's state. */
export const folds = signal<Record<string, boolean>>({});
effect(() => {
  folds.value = recall(chatId.value).folds ?? {};
});

export function setFold(id: string, open: boolean): void {
  folds.value = { ...folds.value, [id]: open };
  remember(chatId.value, { folds: folds.value });
}

export function useFold(id: string, openByDefault = false): boolean {
  return useComputed(() => folds.value[id]).value ?? openByDefault;
}

interface Props {
  id: string;
  open: boolean;
  children: ComponentChildren;
}

export function FoldButton({ id, open, children }: Props): VNode {
  const toggle = (): void => {
    // What the reader opens must not scroll away from under the pointer.
    if (!open) following.value = 'if-at-end';
    setFold(id, !open);
  };
  return (
    <button class="line" aria-expanded={open} onClick={toggle}>
      {children}
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    </button>
  );
}
