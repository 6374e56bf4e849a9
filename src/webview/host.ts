import type { HostMessage, ViewMessage } from '../model/messages.ts';

export const editor = acquireVsCodeApi<unknown>();

export function post(message: ViewMessage): void {
  editor.postMessage(message);
}

type Received<Type> = Extract<HostMessage, { type: Type }>;

const messages = new EventTarget();
addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  messages.dispatchEvent(new CustomEvent(data.type, { detail: data }));
});

/** Listens for one type of message from the extension host. Returns the way to stop. */
export function receive<Type extends HostMessage['type']>(
  type: Type,
  listener: (message: Received<Type>) => void,
): () => void {
  const deliver = (event: Event): void => listener((event as CustomEvent<Received<Type>>).detail);
  messages.addEventListener(type, deliver);
  return () => messages.removeEventListener(type, deliver);
}
