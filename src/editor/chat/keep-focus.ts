// When a quick-pick that was opened from a webview closes, the editor puts the focus in the open file.
// The next words that were meant for the chat would be typed into the user's code.
import * as vscode from 'vscode';
import type { Chats } from './chats.ts';

let open = 0;

/**
 * Runs `pick`, and gives the focus back to the chat if that had it and the result is truthy. A dismissal may be a click
 * elsewhere, which must stand; Escape is told apart by a key binding that holds while `parley.picking` does.
 */
export async function keepingFocus<Result>(chats: Chats, pick: () => Promise<Result>): Promise<Result> {
  if (!chats.current || !chats.viewOf(chats.current)?.focused) return pick();
  void vscode.commands.executeCommand('setContext', 'parley.picking', ++open > 0);
  try {
    const result = await pick();
    if (result && chats.current) await chats.reveal(chats.current);
    return result;
  } finally {
    void vscode.commands.executeCommand('setContext', 'parley.picking', --open > 0);
  }
}
