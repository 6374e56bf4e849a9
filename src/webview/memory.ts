// The little that the page owns. The editor keeps it while the page is hidden, and so destroyed.
import { editor } from './host.ts';

const VERSION = 1;
const MAX_CHATS = 20;

/** A reading position: how many pixels the top of the view is past the top of an entry. */
export interface Place {
  at: number;
  offset: number;
}

interface ChatMemory {
  /** A draft that the host has not been told yet. */
  draft?: string;
  /** Absent while the reader follows the end. */
  place?: Place;
  /** A message that is being edited to run again. `time` tells it from a later one in its place. */
  editing?: { at: number; time: number; text: string };
  folds?: Record<string, boolean>;
}

interface Memory {
  version: number;
  /** The chat on show, by which the host can revive an editor tab. */
  chatId?: string;
  chats: Record<string, ChatMemory>;
}

const stored = editor.getState() as Memory | undefined;
let chats = stored?.version === VERSION ? stored.chats : {};

export function recall(chatId: string): ChatMemory {
  return chats[chatId] ?? {};
}

export function remember(chatId: string, fields: ChatMemory): void {
  const others = Object.entries(chats).filter(([id]) => id !== chatId);
  chats = Object.fromEntries([...others.slice(1 - MAX_CHATS), [chatId, { ...recall(chatId), ...fields }]]);
  editor.setState({ version: VERSION, chatId, chats } satisfies Memory);
}
