// Rescues as this window runs them: with the user's settings, folders and unsaved files.
import { isAbsolute, relative, resolve } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { checked } from '../../agents/config/check.ts';
import { foldersBeside } from '../../agents/paths.ts';
import { inheritedEnv } from '../../agents/profiles/environment.ts';
import type { StartedJob } from '../../jobs/job.ts';
import { MAX_TRIES, parseRescueOptions, type RescueOptions } from '../../jobs/rescue/options.ts';
import type { RescueData, RescueHost, RescueRequest, RescueSettings } from '../../jobs/rescue/rescue.ts';
import { startRescue } from '../../jobs/rescue/start.ts';
import { changesOf } from '../changes/register.ts';
import { saveDirty } from '../editor-files.ts';
import { currentFolders, workspaceFolders } from '../folders.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { agentFor } from '../settings.ts';

export type RescueExtras = Pick<RescueRequest, 'attachments' | 'permissions' | 'signal' | 'endsWithChat' | 'quiet'>;

const copySetup = z.strictObject({ command: z.string().optional(), copy: z.array(z.string()).optional() });

export type CopySetup = z.infer<typeof copySetup>;

const storedSettings = z.object({
  tries: z.int().min(1).max(MAX_TRIES),
  approveCommands: z.boolean(),
  setup: z.record(z.string(), copySetup),
});

/** Asks nothing and adds no context. */
export async function rescue(
  parley: Parley,
  given: unknown,
  extras: RescueExtras = {},
): Promise<StartedJob<RescueData>> {
  const { context: _context, ...options } = parseRescueOptions(given);
  const cwd = await folderFor(parley, options);
  const host = { ...(await hostOf(parley)), env: inheritedEnv(parley.launcher.host), settings: settingsFor(cwd) };
  const folders = foldersBeside(cwd, workspaceFolders());
  // A copy is made from the disk.
  const unsaved = await saveDirty([cwd]);
  if (unsaved.length > 0) throw new Error(`Save ${unsaved.join(', ')} first: the rescue would not see your edits.`);
  return startRescue({ ...options, ...extras, cwd, folders }, host);
}

export async function hostOf(parley: Parley): Promise<Omit<RescueHost, 'env' | 'settings'>> {
  const { checkpoints } = await changesOf(parley);
  return { jobs: jobsOf(parley), sessions: parley.sessions, checkpoints, storage: checkpoints.storage };
}

export async function folderFor(parley: Parley, { cwd, resume, chatId }: RescueOptions): Promise<string> {
  const earlier = typeof resume === 'string' ? await jobsOf(parley).get(resume) : undefined;
  const folder = earlier?.cwd ?? cwd ?? parley.sessions.find(chatId ?? '')?.setup.cwd ?? '.';
  return isAbsolute(folder) ? resolve(folder) : resolve(currentFolders().cwd, folder);
}

export function settingsFor(cwd: string): RescueSettings {
  const section = vscode.workspace.getConfiguration('parley').get('rescue');
  const { setup, ...settings } = checked(storedSettings, section, 'parley.rescue');
  const [, own] = Object.entries(setup).find(([folder]) => isAbsolute(folder) && relative(folder, cwd) === '') ?? [];
  const { command = '', copy = [] } = own ?? setup['*'] ?? {};
  return { ...settings, agent: agentFor('rescue'), setupCommand: command, copyIgnored: copy };
}
