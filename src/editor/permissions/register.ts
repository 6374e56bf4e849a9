import * as vscode from 'vscode';
import { command } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { Presenter } from './presenter.ts';
import { manageRules } from './rules.ts';

export function registerPermissions(parley: Parley): void {
  const { requests } = parley.sessions;
  const presenter = new Presenter(parley);
  const status = vscode.window.createStatusBarItem('parley.waiting', vscode.StatusBarAlignment.Left);
  status.name = 'Parley Requests';
  status.command = 'parley.answerPendingRequest';
  status.tooltip = 'Answer Pending Request';
  status.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const changes = requests.onChange(() => {
    const [first, ...others] = requests.list();
    status.text = `$(shield) ${others.length > 0 ? `${others.length + 1} requests are` : `${inLabel(first?.asker.agentName ?? '')} is`} waiting`;
    if (first) status.show();
    else status.hide();
    void vscode.commands.executeCommand('setContext', 'parley.waiting', first !== undefined);
    presenter.changed();
  });
  parley.context.subscriptions.push(status, changes);

  parley.chats.onAction('answer', ({ id, session }, { at = -1 }) => presenter.answer(id, session.thread.entries[at]));
  command(parley, 'parley.answerPendingRequest', () => presenter.answer());
  command(parley, 'parley.permissionRules', manageRules);
}
