// What the set-up commands share.
import * as vscode from 'vscode';
import { isRecord } from '../../agents/config/check.ts';
import type { CommandLine } from '../../agents/profiles/cli.ts';
import { switchAgent } from '../chat/select.ts';
import type { Parley } from '../parley.ts';
import { inNotification } from '../plain-text.ts';

/** Undefined if the user cancels, which also aborts `signal`. */
export async function cancellable<Result>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<Result>,
): Promise<Result | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: inNotification(title), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    try {
      const result = await work(cancel.signal, (message) => progress.report({ message: inNotification(message) }));
      return cancel.signal.aborted ? undefined : result;
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      throw error;
    }
  });
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(inNotification(message));
}

/** No shell is involved, and the terminal gets no variable that the agent would not. */
export function terminalOptions(name: string, { command, args, env, cwd }: CommandLine): vscode.TerminalOptions {
  return { name, shellPath: command, shellArgs: args, env, strictEnv: true, cwd, isTransient: true };
}

/** Whether the program ran to its end and succeeded. The editor itself reports one that fails. */
export function runInTerminal(name: string, line: CommandLine): Promise<boolean> {
  const terminal = vscode.window.createTerminal(terminalOptions(name, line));
  terminal.show();
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      resolve(closed.exitStatus?.reason === vscode.TerminalExitReason.Process && closed.exitStatus.code === 0);
    });
  });
}

export async function saveSetting(key: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration('parley').update(key, value, vscode.ConfigurationTarget.Global);
}

/** New chats use `agent` from now on, and so does the current one if it has had no answer. */
export async function makeDefault(parley: Parley, agent: string): Promise<void> {
  const { current } = parley.chats;
  const entries = current?.session.thread.entries ?? [];
  const answered = entries.some(({ kind }) => kind === 'message' || kind === 'tool');
  if (!current || answered || current.session.inTurn || current.session.agent === agent) {
    return saveSetting('defaultAgent', agent);
  }
  // A prompt that failed comes along as the draft: sending it is up to the user, since another account now pays.
  const failed = entries.findLast((entry) => entry.kind === 'user');
  if (failed && !current.unsent.draft) current.setUnsent({ draft: failed.text, attachments: failed.attachments });
  await switchAgent(parley, current, agent);
}

/** Changes one entry of `parley.agents` and leaves the others as they are. */
export async function editProfile(id: string, edit: (entry: Record<string, unknown>) => object): Promise<void> {
  const agents = vscode.workspace.getConfiguration('parley').inspect<Record<string, unknown>>('agents')?.globalValue;
  const entry = agents?.[id];
  await saveSetting('agents', { ...agents, [id]: edit(isRecord(entry) ? entry : {}) });
}
