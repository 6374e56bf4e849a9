import type { ParleyApi } from './api.d.ts';
import { createApi } from './editor/api/api.ts';
import { registerAgents } from './editor/agents/register.ts';
import { registerChat } from './editor/chat/register.ts';
import { createParley } from './editor/core.ts';
import { jobsOf } from './editor/jobs/jobs.ts';
import type { Parley } from './editor/parley.ts';
import { registerPermissions } from './editor/permissions/register.ts';
import { registerTraffic } from './editor/traffic.ts';
import { registerChanges } from './editor/changes/register.ts';
import { registerReview } from './editor/review/register.ts';
import { registerSetup } from './editor/setup/register.ts';
import { registerJobs } from './editor/jobs/register.ts';
import { registerRescue } from './editor/rescue/register.ts';
import { registerContext } from './editor/context/register.ts';
import { registerHistory } from './editor/history/register.ts';
import { registerTeammates } from './editor/teammates/register.ts';

let parley: Parley | undefined;

export function activate(context: Parley['context']): ParleyApi {
  parley = createParley(context);
  // Turn hooks run in this order: the chat saves unsaved files before anything takes a checkpoint.
  registerChat(parley);
  registerPermissions(parley);
  registerTraffic(parley);
  registerAgents(parley);
  registerChanges(parley);
  registerReview(parley);
  registerSetup(parley);
  registerJobs(parley);
  registerRescue(parley);
  registerContext(parley);
  registerHistory(parley);
  registerTeammates(parley);
  return createApi(parley);
}

export async function deactivate(): Promise<void> {
  if (!parley) return;
  // The editor may not wait long, so what is stored comes first. Each session is closed before a turn can end.
  await Promise.all([parley.chats.open.flush(), jobsOf(parley).dispose(), parley.sessions.dispose()]);
  await parley.chats.open.flush();
}
