// The task type `parley`.
import * as vscode from 'vscode';
import type { Parley } from '../parley.ts';

const CTRL_C = '\x03';

export function taskProvider(parley: Parley): vscode.TaskProvider {
  function taskOf(definition: vscode.TaskDefinition, scope: vscode.Task['scope'], name: string): vscode.Task {
    const task = new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, name, 'parley', undefined, []);
    task.execution = new vscode.CustomExecution(async (resolved) => terminalOf(parley, task, resolved));
    return task;
  }
  return {
    provideTasks: () =>
      vscode.workspace.workspaceFolders?.map((folder) =>
        taskOf({ type: 'parley', review: true, failOn: 'high' }, folder, 'Review the working tree'),
      ),
    resolveTask: ({ definition, scope, name }) => taskOf(definition, scope, name),
  };
}

function terminalOf(parley: Parley, task: vscode.Task, resolved: vscode.TaskDefinition): vscode.Pseudoterminal {
  const [written, closed] = [new vscode.EventEmitter<string>(), new vscode.EventEmitter<number>()];
  const cancel = new AbortController();
  const write = (text: string): void => written.fire(text.replaceAll('\n', '\r\n'));
  const run = async (): Promise<void> => {
    const { performTask } = await import('./perform-task.ts');
    closed.fire(await performTask(parley, task, resolved, { write, signal: cancel.signal }));
  };
  return {
    onDidWrite: written.event,
    onDidClose: closed.event,
    open: () => void run(),
    close: () => cancel.abort(),
    handleInput: (keys) => keys.includes(CTRL_C) && cancel.abort(),
  };
}
