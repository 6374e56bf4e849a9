// Starts the worker when code is first seen, and feeds it the editor's theme and grammars.
import { signal } from '@preact/signals';
import { post, receive } from '../host.ts';
import type { Job, Span, WorkerReply, WorkerRequest } from './protocol.ts';

/** The editor marks the body with its theme, also one that is only previewed. */
export const themeId = signal(document.body.dataset.vscodeThemeId ?? '');
new MutationObserver(() => (themeId.value = document.body.dataset.vscodeThemeId ?? '')).observe(document.body, {
  attributeFilter: ['data-vscode-theme-id'],
});

const replies = new Map<number, (spans: Span[] | null) => void>();
const languages = new Map<string, Promise<void>>();
let theme: { id: string; loaded: Promise<void> } | undefined;
let worker: Promise<Worker> | undefined;
let nextId = 0;

export async function highlight(job: Job): Promise<Span[] | null> {
  const { language } = job;
  worker ??= startWorker();
  if (theme?.id !== themeId.peek()) theme = { id: themeId.peek(), loaded: loadTheme(themeId.peek()) };
  if (!languages.has(language)) languages.set(language, loadGrammars(language));
  await Promise.all([theme.loaded, languages.get(language)]);
  const id = nextId++;
  await tell({ type: 'job', id, ...job });
  return new Promise((resolve) => replies.set(id, resolve));
}

/** A webview may start a worker only from a blob. */
async function startWorker(): Promise<Worker> {
  const script = await (await fetch(document.body.dataset.worker ?? '')).blob();
  const started = new Worker(URL.createObjectURL(script));
  started.addEventListener('message', ({ data }: MessageEvent<WorkerReply>) => {
    replies.get(data.id)?.(data.spans);
    replies.delete(data.id);
  });
  return started;
}

async function tell(request: WorkerRequest): Promise<void> {
  (await worker)?.postMessage(request);
}

function loadTheme(id: string): Promise<void> {
  return new Promise((resolve) => {
    const stop = receive('theme', (reply) => {
      if (reply.id !== id) return;
      stop();
      const dark = !document.body.matches('.vscode-light, .vscode-high-contrast-light');
      resolve(id === themeId.peek() ? tell({ ...reply, dark }) : undefined);
    });
    post({ type: 'needTheme', id });
  });
}

function loadGrammars(language: string): Promise<void> {
  return new Promise((resolve) => {
    const stop = receive('grammars', (reply) => {
      if (reply.language !== language) return;
      stop();
      resolve(tell(reply));
    });
    post({ type: 'needGrammars', language });
  });
}
