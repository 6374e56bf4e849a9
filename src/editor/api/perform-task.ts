import { isAbsolute } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { isRecord } from '../../agents/config/check.ts';
import { EXIT, runTask, type TaskTerminal } from '../../jobs/automation/task.ts';
import { workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { shorten } from '../plain-text.ts';
import { approve } from './arguments.ts';
import { automationHost } from './host.ts';

/** What any entry of tasks.json may have. */
const EDITORS_OWN = new Set(
  `type label detail group presentation problemMatcher dependsOn dependsOrder runOptions isBackground promptOnClose
  options icon hide inAgents windows osx linux`.split(/\s+/),
);

const AMBIGUOUS =
  'The same task is running already, and the editor does not say which folder this run is for. ' +
  'To run both at once, give the task "cwd": "${workspaceFolder}".\n';

const running = new Set<vscode.Task>();

/**
 * Gives the exit code. `resolved` is the task's definition with its variables filled in.
 * The editor keeps one callback for all folders' tasks of one definition, so `given` may be another folder's.
 */
export async function performTask(
  parley: Parley,
  given: vscode.Task,
  resolved: vscode.TaskDefinition,
  terminal: Omit<TaskTerminal, 'approve'>,
): Promise<number> {
  // The run is listed just after its terminal has been made.
  await setImmediate();
  const isTwin = ({ definition }: vscode.Task): boolean =>
    isDeepStrictEqual(plain({ ...definition, _key: undefined }), plain({ ...given.definition, _key: undefined }));
  const task = vscode.tasks.taskExecutions.map((run) => run.task).find(isTwin) ?? given;
  const namesItsFolder = workspaceFolders().length <= 1 || isAbsolute(String(resolved.cwd));
  if (!namesItsFolder && [...running].some(isTwin)) {
    terminal.write(AMBIGUOUS);
    return EXIT.failed;
  }
  running.add(task);
  return runInFolder(parley, task, resolved, terminal).finally(() => running.delete(task));
}

function plain(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}

function runInFolder(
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
  const entry = entries.find(
    (each) =>
      each.type === 'parley' && declared.every((name) => isDeepStrictEqual(plain(each[name]), plain(definition[name]))),
  );
  return Object.fromEntries(
    Object.entries(entry ?? {}).filter(([name]) => !EDITORS_OWN.has(name) && !declared.includes(name)),
  );
}
