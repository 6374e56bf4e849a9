import * as vscode from 'vscode';
import type { AutomationHost } from '../../jobs/automation/host.ts';
import { saveDirty } from '../editor-files.ts';
import { currentFolders } from '../folders.ts';
import { jobsOf } from '../jobs/jobs.ts';
import type { Parley } from '../parley.ts';
import { agentFor } from '../settings.ts';

/** `folder` is a task's own. Without it, the current one counts. */
export function automationHost(parley: Parley, folder?: string): AutomationHost {
  return {
    sessions: parley.sessions,
    jobs: jobsOf(parley),
    launcher: parley.launcher.host,
    storage: parley.context.globalStorageUri.fsPath,
    defaultAgent: () => agentFor('chat'),
    folder: () => folder ?? currentFolders().cwd,
    skills: () => vscode.workspace.getConfiguration('parley').get('skills'),
    save: (root) => saveDirty([root]),
    review: async (options, extras) => (await import('../review/run.ts')).review(parley, options, extras),
    rescue: async (options, extras) => (await import('../rescue/run.ts')).rescue(parley, options, extras),
  };
}
