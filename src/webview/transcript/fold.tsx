import { computed, effect, signal, useComputed } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../controls.tsx';
import { receive } from '../host.ts';
import { recall, remember } from '../memory.ts';
import { chatId } from '../replica.ts';
import { following } from '../scroll/follow.ts';

type Folds = Record<string, boolean>;

/** The folds that the reader has opened or closed. The others follow their entry's state. */
const chosen = signal<Folds>({});
/** Opened to show a match, until the next one is shown. */
const borrowed = signal<Folds>({});
export const folds = computed(() => ({ ...chosen.value, ...borrowed.value }));

effect(() => {
  chosen.value = recall(chatId.value).folds ?? {};
  returnFolds();
});

// New entries will take the indexes of those that are dropped.
receive('patches', ({ patches }) => {
  const length = Math.min(...patches.flatMap((patch) => (patch.op === 'truncate' ? patch.length : [])));
  if (length === Infinity) return;
  choose(Object.fromEntries(Object.entries(folds.value).filter(([id]) => Number(id.replace('run ', '')) < length)));
});

function choose(next: Folds): void {
  chosen.value = next;
  returnFolds();
  remember(chatId.value, { folds: next });
}

export function borrowFold(id: string): void {
  borrowed.value = { ...borrowed.value, [id]: true };
}

export function returnFolds(): void {
  borrowed.value = {};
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
    choose({ ...folds.value, [id]: !open });
  };
  return (
    <button class="line" aria-expanded={open} onClick={toggle}>
      {children}
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    </button>
  );
}
