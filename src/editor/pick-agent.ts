import * as vscode from 'vscode';
import { profileOf } from '../agents/profiles/launcher.ts';
import type { SessionOption } from '../model/thread.ts';
import { currentFolders } from './folders.ts';
import type { Parley } from './parley.ts';
import { inLabel, inNotification } from './plain-text.ts';

const checked = (is: boolean): vscode.ThemeIcon => new vscode.ThemeIcon(is ? 'check' : 'blank');

export async function pickAgent({ launcher }: Parley, title: string, current?: string): Promise<string | undefined> {
  const { awaitsInstall } = await import('../agents/profiles/program.ts');
  const { host } = launcher;
  const agents = await Promise.all(
    launcher.agents().map(async ({ id, name, billing, problem }) => {
      const isMissing = !problem && (await awaitsInstall(profileOf(id, host), host));
      return {
        id,
        label: inLabel(name),
        description: inLabel(isMissing ? `Not installed · ${billing}` : billing),
        detail: problem && `$(warning) ${inLabel(problem)}`,
        iconPath: checked(id === current),
      };
    }),
  );
  const install = { id: '', label: 'Install Agent…', iconPath: new vscode.ThemeIcon('cloud-download') };
  const separator = { id: '', label: '', kind: vscode.QuickPickItemKind.Separator };
  const chosen = await vscode.window.showQuickPick([...agents, separator, install], {
    title,
    placeHolder: 'Choose an agent',
  });
  if (chosen === install) await vscode.commands.executeCommand('parley.installAgent');
  return chosen?.id || undefined;
}

export async function pickChoice({ name, description, value, choices }: SessionOption): Promise<string | undefined> {
  const rows = choices.flatMap((choice, n): (vscode.QuickPickItem & { value?: string })[] => {
    const row = {
      value: choice.value,
      label: inLabel(choice.name),
      description: inLabel(choice.description ?? ''),
      iconPath: checked(choice.value === value),
    };
    const opensGroup = choice.group && choice.group !== choices[n - 1]?.group;
    return opensGroup ? [{ label: choice.group ?? '', kind: vscode.QuickPickItemKind.Separator }, row] : [row];
  });
  return (await vscode.window.showQuickPick(rows, { title: name, placeHolder: description, matchOnDescription: true }))
    ?.value;
}

export async function pickOption(options: SessionOption[], agentName: string): Promise<SessionOption | undefined> {
  const rows = options.map((option) => {
    const { name, description, value, choices } = option;
    const isSwitch = typeof value === 'boolean';
    return {
      option,
      label: inLabel(isSwitch ? `Turn ${value ? 'Off' : 'On'} ${name}` : `${name}…`),
      description: isSwitch ? undefined : inLabel(choices.find((choice) => choice.value === value)?.name ?? value),
      detail: description && inLabel(description),
    };
  });
  return (
    await vscode.window.showQuickPick(rows, { title: `${agentName} Options`, placeHolder: 'Choose what to change' })
  )?.option;
}

/** The models, efforts and modes that an agent really offers. It is started to find out unless a chat knows. */
export async function optionsOf({ sessions }: Parley, agent: string): Promise<SessionOption[]> {
  const open = sessions.all().find((session) => session.agent === agent && session.conversation);
  if (open) return open.thread.meta.options;
  const session = sessions.open({ purpose: 'job', agent, ...currentFolders() });
  const title = inNotification(`Asking ${session.agentName} what it offers…`);
  try {
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (_, token) => {
        token.onCancellationRequested(() => void session.stop());
        return session.start();
      },
    );
    return session.thread.meta.options;
  } finally {
    void session.close();
  }
}
