import { registerAgents } from './editor/agents/register.ts';
import { registerChat } from './editor/chat/register.ts';
import { createParley } from './editor/core.ts';
import type { Parley } from './editor/parley.ts';
import { registerPermissions } from './editor/permissions/register.ts';
import { registerTraffic } from './editor/traffic.ts';

let parley: Parley | undefined;

export function activate(context: Parley['context']): void {
  parley = createParley(context);
  // Turn hooks run in this order: the chat saves unsaved files before anything takes a checkpoint.
  registerChat(parley);
  registerPermissions(parley);
  registerTraffic(parley);
  registerAgents(parley);
}

export async function deactivate(): Promise<void> {
  await Promise.all([parley?.chats.open.flush(), parley?.sessions.dispose()]);
  await parley?.chats.open.flush();
}
