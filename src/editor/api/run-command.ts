// `parley.run`: one prompt from a key binding or the palette, followed in a tab.
import * as vscode from 'vscode';
import { isRecord } from '../../agents/config/check.ts';
import type { RunResult } from '../../api.d.ts';
import { schemas } from '../../jobs/automation/options.ts';
import { ScriptSession } from '../../jobs/automation/script-session.ts';
import { parseOptions } from '../../model/options.ts';
import type { Parley } from '../parley.ts';
import { inNotification, shorten } from '../plain-text.ts';
import { requireTrust } from '../trust.ts';
import { approve } from './arguments.ts';
import { automationHost } from './host.ts';

export async function runCommand(parley: Parley, given: unknown): Promise<RunResult | undefined> {
  requireTrust('A prompt starts an agent, which needs a trusted workspace.');
  const host = automationHost(parley);
  const hasPrompt = isRecord(given) && 'prompt' in given;
  const { prompt: written, ...options } = {
    prompt: undefined,
    ...parseOptions(hasPrompt ? schemas.run : schemas.session, given),
  };
  await approve(parley, 'this command', host.folder(), { prompt: written, ...options });
  const prompt: string | undefined =
    written ?? (await vscode.window.showInputBox({ title: 'Run Prompt', placeHolder: 'What should the agent do?' }));
  if (!prompt?.trim()) return undefined;

  const cancel = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, cancel.signal]) : cancel.signal;
  const title = inNotification(`Running "${shorten(prompt, 50)}"`);
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    async (_, token) => {
      token.onCancellationRequested(() => cancel.abort());
      const script = await ScriptSession.prepare(host, { ...options, signal });
      const [result] = await Promise.all([script.run(prompt), parley.chats.showSession(script.session)]);
      return result;
    },
  );
}
