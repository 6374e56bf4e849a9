// The page's copy of one chat. The host owns the original and can replace this at any time.
import { batch, signal, useComputed } from '@preact/signals';
import type { ChatState } from '../model/messages.ts';
import { applyPatch } from '../model/patch.ts';
import { emptyThread, type Entry, type ThreadMeta } from '../model/thread.ts';
import { post, receive } from './host.ts';
import { Layout } from './layout.ts';

/** Its entries before `loadedFrom` are holes. */
export const thread = emptyThread('', '');
export const chatId = signal('');
export const meta = signal(thread.meta);
export const loadedFrom = signal(0);
/** Rises with every change to an entry. */
export const revision = signal(0);
let arranged = new Layout(0);
/** Changes when entries come or go. */
export const layout = signal<Pick<Layout, 'rows' | 'runs' | 'latestPlan' | 'latestPrompt'>>(arranged);
export const state = signal<ChatState>({
  agentName: '',
  billing: '',
  status: 'idle',
  stage: null,
  quietSince: null,
  startFailure: null,
  pending: [],
  queue: [],
  canSteer: false,
  chips: [],
  following: false,
  readOnly: false,
  tabs: [],
});

/** Undefined while a snapshot is awaited. */
let lastSeq: number | undefined;
let askedBefore: number | undefined;

/** Renders the caller again only when this entry changes. The caller must be keyed by `at`. */
export function useEntry(at: number): Entry | undefined {
  return useComputed(() => (revision.value, thread.entries[at])).value;
}

export function loadEarlier(): void {
  const before = loadedFrom.peek();
  if (before === 0 || before === askedBefore) return;
  askedBefore = before;
  post({ type: 'earlier', before });
}

export function requestSnapshot(): void {
  lastSeq = undefined;
  post({ type: 'ready' });
}

function load(from: number, entries: Entry[]): void {
  entries.forEach((entry, offset) => (thread.entries[from + offset] = entry));
  askedBefore = undefined;
  loadedFrom.value = from;
  revision.value++;
  arrange(true);
}

function arrange(afresh: boolean): void {
  if (afresh) arranged = new Layout(loadedFrom.value);
  const { rows, runs, latestPlan, latestPrompt } = arranged.extend(thread.entries);
  layout.value = { rows, runs, latestPlan, latestPrompt };
}

function replace(tail: { seq: number; meta: ThreadMeta; from: number; entries: Entry[] }): void {
  lastSeq = tail.seq;
  thread.entries = [];
  thread.entries.length = tail.from;
  meta.value = thread.meta = tail.meta;
  load(tail.from, tail.entries);
}

receive('snapshot', (snapshot) => {
  batch(() => {
    chatId.value = snapshot.chatId;
    state.value = snapshot.state;
    replace(snapshot);
  });
});

receive('tail', (tail) => batch(() => replace(tail)));

receive('earlier', ({ from, entries }) => {
  // An answer that was asked for in another chat may not join up with this one.
  if (from < loadedFrom.value && from + entries.length >= loadedFrom.value) batch(() => load(from, entries));
});

receive('patches', ({ seq, patches }) => {
  if (lastSeq === undefined) return;
  if (seq !== ++lastSeq) return requestSnapshot();
  for (const patch of patches) {
    applyPatch(thread, patch);
    if (patch.op === 'truncate' && patch.length < loadedFrom.value) return requestSnapshot();
  }
  batch(() => {
    meta.value = thread.meta;
    revision.value++;
    const ops = new Set(patches.map(({ op }) => op));
    if (ops.has('add') || ops.has('truncate')) arrange(ops.has('truncate'));
  });
});

receive('state', (message) => (state.value = { ...state.value, ...message.state }));
