// The Add Context button: all that `@` offers, in a quick-pick, and files from anywhere on disk.
import * as vscode from 'vscode';
import type { Chat } from '../../chats/chat.ts';
import type { HostMessage } from '../../model/messages.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { attach, attachFiles } from './attach.ts';
import type { Mentions } from './mentions.ts';

type Row = vscode.QuickPickItem & { key?: string };

const BROWSE: Row = { label: 'Browse…', iconPath: new vscode.ThemeIcon('folder-opened'), alwaysShow: true };

/** False if the user dismissed it. */
export async function pickAttachment(parley: Parley, mentions: Mentions, chat: Chat): Promise<boolean> {
  const picker = vscode.window.createQuickPick<Row>();
  const post = (message: HostMessage): void => {
    if (message.type !== 'mentions') return;
    const rows = message.mentions.map(({ key, label, description, icon }) => ({
      key,
      label: inLabel(label),
      description: inLabel(description),
      iconPath: new vscode.ThemeIcon(icon),
      alwaysShow: true,
    }));
    picker.items = picker.value ? [...rows, BROWSE] : [BROWSE, ...rows];
  };
  const search = (): void => void reporting(parley.log, () => mentions.complete(chat, picker.value.trim(), { post }));
  const chosen = await new Promise<Row | undefined>((resolve) => {
    picker.title = 'Add Context';
    picker.placeholder = 'Search files, folders and symbols';
    picker.items = [BROWSE];
    picker.onDidChangeValue(search);
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    search();
  });
  picker.dispose();

  if (chosen?.key) attach(chat, await mentions.attachment(chat, chosen.key));
  else if (chosen) {
    const defaultUri = vscode.Uri.file(chat.session.setup.cwd);
    const uris = await vscode.window.showOpenDialog({ openLabel: 'Add to Chat', canSelectMany: true, defaultUri });
    await attachFiles(parley, chat, uris ?? []);
  }
  return chosen !== undefined;
}
