import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { isRecord } from '../../agents/config/check.ts';
import { runTask, type TaskTerminal } from '../../jobs/automation/task.ts';
import type { Parley } from '../parley.ts';
import { shorten } from '../plain-text.ts';
import { approve } from './arguments.ts';
import { automationHost } from './host.ts';

/** What any entry of tasks.json may have. */
const EDITORS_OWN = new Set(
  `type label detail group presentation problemMatcher dependsOn dependsOrder runOptions isBackground promptOnClose
  options icon hide inAgents windows osx linux`.split(/\s+/),
);

/** Gives the exit code. `resolved` is the task's definition with its variables filled in. */
export function performTask(
  parley: Parley,
  task: vscode.Task,
  resolved: vscode.TaskDefinition,
  terminal: Omit<TaskTerminal, 'approve'>,
): Promise<number> {
  const folder = typeof task.scope === 'object' ? task.scope : vscode.workspace.workspaceFolders?.[0];
  const host = automationHost(parley, folder?.uri.fsPath);
  const { type: _type, _key, ...options } = resolved;
  const what = `the task "${shorten(task.name, 60)}"`;
  // A prompt such as "Fix ${file}" is the same task for every file.
  const prompt = task.definition.prompt as string;
  return runTask(
    host,
    { ...droppedOptions(parley, task, folder), ...options },
    { ...terminal, approve: (checked) => approve(parley, what, host.folder(), { ...checked, prompt }) },
  );
}

/** The editor leaves out options that it does not know, and a misspelt "copy" or "failOn" must not pass unnoticed. */
function droppedOptions(
  { context }: Parley,
  { definition }: vscode.Task,
  folder?: vscode.WorkspaceFolder,
): Record<string, unknown> {
  const { contributes } = context.extension.packageJSON as {
    contributes: { taskDefinitions: [{ properties: object }] };
  };
  const declared = Object.keys(contributes.taskDefinitions[0].properties);
  const lists = vscode.workspace.getConfiguration('tasks', folder).inspect<unknown[]>('tasks');
  const entries = [lists?.workspaceFolderValue, lists?.workspaceValue, lists?.globalValue].flat().filter(isRecord);
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  const entry = entries.find(
    (each) =>
      each.type === 'parley' && declared.every((name) => isDeepStrictEqual(plain(each[name]), plain(definition[name]))),
  );
  return Object.fromEntries(
    Object.entries(entry ?? {}).filter(([name]) => !EDITORS_OWN.has(name) && !declared.includes(name)),
  );
}
