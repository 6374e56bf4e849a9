// What the menus, the palette and the key bindings know about the chats.
import * as vscode from 'vscode';
import type { Chats } from './chats.ts';

export function registerContextKeys(chats: Chats): void {
  const told = new Map<string, boolean>();

  function update(): void {
    const { current } = chats;
    const keys = {
      'parley.hasChat': current !== undefined,
      'parley.chatBegun': current !== undefined && !current.isEmpty,
      // A view's menu cannot say that it is the sidebar's, so its commands would reach the chat in the tab.
      'parley.inTab': current !== undefined && chats.isInTab(current),
      'parley.running': chats.all().some(({ isWorking }) => isWorking),
    };
    for (const [key, value] of Object.entries(keys)) {
      if (value === (told.get(key) ?? false)) continue;
      told.set(key, value);
      void vscode.commands.executeCommand('setContext', key, value);
    }
  }

  chats.on('changed', update);
  // A replay, and work that outlives its turn, change the thread and no state.
  chats.on('created', ({ session }) => session.on('patch', () => session.inTurn || queueMicrotask(update)));
}
