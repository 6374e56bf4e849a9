import type { Chat } from './chat.ts';

const MOST = 50;
const LONGEST = 10_000;

/** The latest prompts of these chats, newest first. They are not stored apart, so deleting a chat deletes them. */
export function recentPrompts(chats: Chat[]): string[] {
  const prompts = chats.flatMap(({ session }) =>
    session.thread.entries.filter((entry) => entry.kind === 'user').slice(-MOST),
  );
  const own = prompts.filter(({ parent, text }) => parent === undefined && text && text.length <= LONGEST);
  return [...new Set(own.sort((a, b) => b.time - a.time).map(({ text }) => text))].slice(0, MOST);
}
