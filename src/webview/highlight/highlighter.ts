// Has code cut into tokens off the page's thread. The worker starts when code is first seen.
import type { Code, Token } from './tokenize.ts';

const waiting: ((tokens: Token[]) => void)[] = [];
let worker: Promise<Worker> | undefined;

export async function highlight(code: Code): Promise<Token[]> {
  (await (worker ??= startWorker())).postMessage(code);
  return new Promise((resolve) => waiting.push(resolve));
}

/** A webview may start a worker only from a blob. */
async function startWorker(): Promise<Worker> {
  const script = await (await fetch(document.body.dataset.worker ?? '')).blob();
  const started = new Worker(URL.createObjectURL(script));
  started.addEventListener('message', ({ data }: MessageEvent<Token[]>) => waiting.shift()?.(data));
  // The code that it failed on stays plain.
  started.addEventListener('error', () => waiting.shift());
  return started;
}
