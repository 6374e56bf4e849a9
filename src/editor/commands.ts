import * as vscode from 'vscode';
import { describeFailure, failureOf, Inapplicable } from '../model/failure.ts';
import type { Parley } from './parley.ts';
import { inNotification } from './plain-text.ts';
import { showFailure } from './remedies.ts';

/** Registers a command whose failures reach the user with what to do about them. */
export function command<Args extends unknown[]>(
  parley: Pick<Parley, 'context' | 'log'>,
  id: string,
  run: (...args: Args) => unknown,
): void {
  const handler = (...args: Args): Promise<unknown> =>
    reporting(parley.log, async () => {
      const result = await run(...args);
      // For the walkthrough, whose own `onCommand` event ticks a step that was cancelled or failed.
      if (result !== false) void vscode.commands.executeCommand('setContext', 'parley.lastDone', id);
      return result;
    });
  parley.context.subscriptions.push(vscode.commands.registerCommand(id, handler));
}

/** Runs something that the user asked for. If it throws, the user is told and the result is undefined. */
export async function reporting<Result>(
  log: vscode.LogOutputChannel,
  run: () => Result,
): Promise<Awaited<Result> | undefined> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof vscode.CancellationError) return undefined;
    if (error instanceof Inapplicable) return void vscode.window.showInformationMessage(inNotification(error.message));
    const failure = failureOf(error);
    log.error(describeFailure(failure));
    void showFailure(failure);
    return undefined;
  }
}
