// A job's session on disk, in the format of a stored chat.
import type { Session } from '../agents/session/session.ts';
import { appendToChatFile, wholeChatFile } from '../chats/chat-file.ts';
import { replaceFile } from '../disk/replace-file.ts';
import { type Patch, PatchBatch } from '../model/patch.ts';

const FLUSH_MS = 250;

/** Neither of these rejects. */
export interface Recording {
  flush(): Promise<unknown>;
  stop(): Promise<unknown>;
}

/** Keeps `file` up with the session. */
export function recordTranscript(session: Session, file: string, onError: (error: unknown) => void): Recording {
  const batch = new PatchBatch(session.thread.entries.length);
  let timer: NodeJS.Timeout | undefined;
  /** The file's size, or undefined if it has to be written whole. */
  let written = Promise.resolve<number | void>(undefined);

  const write = async (size: number | void): Promise<number | undefined> => {
    const patches = batch.take();
    if (size) return patches.length > 0 ? appendToChatFile(file, size, patches) : size;
    const bytes = wholeChatFile(session.thread);
    await replaceFile(file, bytes);
    return bytes.length;
  };
  const flush = (): Promise<unknown> => {
    clearTimeout(timer);
    timer = undefined;
    return (written = written.then(write).catch(onError));
  };
  const record = (patch: Patch): void => {
    batch.push(patch);
    timer ??= setTimeout(() => void flush(), FLUSH_MS);
  };
  session.on('patch', record);
  void flush();
  const stop = (): Promise<unknown> => {
    session.off('patch', record);
    return flush();
  };
  return { flush, stop };
}
