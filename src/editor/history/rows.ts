import path from 'node:path';
import * as vscode from 'vscode';
import type { History, Past } from '../../chats/history.ts';
import type { Parley } from '../parley.ts';
import { inLabel, shorten } from '../plain-text.ts';
import { openChatOf, titleOf } from './actions.ts';

export type Row = vscode.QuickPickItem & { past?: Past };

const button = (icon: string, tooltip: string): vscode.QuickInputButton => ({
  iconPath: new vscode.ThemeIcon(icon),
  tooltip,
});
export const RENAME = button('edit', 'Rename');
export const EXPORT = button('markdown', 'Export as Markdown');
export const DELETE = button('trash', 'Delete');
export const MORE: Row = { label: 'Show More', iconPath: new vscode.ThemeIcon('ellipsis'), alwaysShow: true };
export const NO_MATCH: Row = { label: 'No chat holds all of these words', alwaysShow: true };

const ICONS = {
  idle: 'comment-discussion',
  starting: 'comment-discussion',
  running: 'sync',
  stopping: 'sync',
  waiting: 'bell',
};
const UNITS = [
  ['year', 365 * 24 * 60],
  ['month', 30 * 24 * 60],
  ['day', 24 * 60],
  ['hour', 60],
  ['minute', 1],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

/** Only `limit` rows go to the editor, which would take longer over a thousand than the search does. */
export function rowsOf(parley: Parley, history: History, query: string, limit: number): Row[] {
  const names = new Map(parley.launcher.agents().map(({ id, name }) => [id, name]));
  const nameOf = (agent: string): string => names.get(agent) ?? agent;
  const folders = vscode.workspace.workspaceFolders?.length ?? 0;
  const matches = history.find(query, limit + 1);
  const rows = matches.slice(0, limit).flatMap(({ item: past, snippet }, at): Row[] => {
    const chat = openChatOf(parley, past);
    const isHere = history.isHere(past);
    const state = chat && (chat.session.inTurn ? chat.session.status : chat.unread ? 'unread' : 'open');
    const facts = [
      past.id ? nameOf(past.agent) : `From ${nameOf(past.agent)}`,
      past.updated && ago(past.updated),
      (!isHere || folders !== 1) && path.basename(past.cwd),
      state,
    ];
    const row: Row = {
      past,
      label: inLabel(titleOf(past)),
      description: inLabel(facts.filter(Boolean).join(' · ')),
      detail: snippet && inLabel(snippet),
      iconPath: new vscode.ThemeIcon(chat ? ICONS[chat.session.status] : past.id ? 'comment' : 'terminal'),
      buttons: past.id ? [RENAME, EXPORT, DELETE] : [DELETE],
      alwaysShow: true,
    };
    const before = matches[at - 1]?.item;
    const opensOthers = !query && !isHere && folders > 0 && (!before || history.isHere(before));
    return opensOthers ? [{ label: 'Other folders', kind: vscode.QuickPickItemKind.Separator }, row] : [row];
  });
  const problems = [...history.problems].map(([agent, why]) => ({
    label: inLabel(`${nameOf(agent)} did not list its own sessions`),
    description: inLabel(shorten(why.split('\n')[0] ?? '', 200)),
    iconPath: new vscode.ThemeIcon('warning'),
  }));
  return [...rows, ...(matches.length > limit ? [MORE] : []), ...(query ? [] : problems)];
}

function ago(time: number): string {
  const minutes = (Date.now() - time) / 60_000;
  const [unit, length] = UNITS.find(([, size]) => minutes >= size) ?? [];
  return unit && length ? relative.format(-Math.floor(minutes / length), unit) : 'just now';
}
