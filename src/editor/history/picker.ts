import * as vscode from 'vscode';
import type { History, Past } from '../../chats/history.ts';
import { reporting } from '../commands.ts';
import { workspaceFolders } from '../folders.ts';
import type { Parley } from '../parley.ts';
import { deletePast, exportPast, openPast, renamePast } from './actions.ts';
import { DELETE, EXPORT, MORE, NO_MATCH, RENAME, rowsOf, type Row } from './rows.ts';

const FIRST_ROWS = 30;
const REDRAW_MS = 50;
const AGENT_PATIENCE_MS = 30_000;

interface Choice {
  past: Past;
  button?: vscode.QuickInputButton;
  query: string;
}

export async function showHistory(parley: Parley, history: History): Promise<void> {
  for (let choice = await choose(parley, history, ''); choice; choice = await choose(parley, history, choice.query)) {
    const { past, button } = choice;
    if (button === RENAME) await renamePast(history, past);
    else if (button === DELETE) await deletePast(parley, history, past);
    else return button === EXPORT ? exportPast(parley, past) : openPast(parley, past);
  }
}

async function choose(parley: Parley, history: History, query: string): Promise<Choice | undefined> {
  await history.load(workspaceFolders());
  const picker = vscode.window.createQuickPick<Row>();
  const closed = new AbortController();
  const chosen = Promise.withResolvers<Choice | undefined>();
  let limit = FIRST_ROWS;
  let drawn = '';
  let timer: NodeJS.Timeout | undefined;
  let waits = 0;

  /** Rows that come late must not move the user off the one that they have gone to. */
  function draw(keepPlace: boolean): void {
    clearTimeout(timer);
    timer = undefined;
    const rows = rowsOf(parley, history, picker.value.trim(), limit);
    if (rows.length === 0 && picker.value.trim() && !picker.busy) rows.push(NO_MATCH);
    const look = JSON.stringify(
      rows.map(({ label, description, detail, past }) => [label, description, detail, keyOf(past)]),
    );
    if (look === drawn) return;
    drawn = look;
    const [active] = picker.activeItems;
    const place =
      active === MORE ? rows[picker.items.indexOf(MORE)] : rows.find(({ past }) => keyOf(past) === keyOf(active?.past));
    const hasMoved = active && active !== picker.items[0];
    picker.items = rows;
    if (keepPlace && hasMoved && place) picker.activeItems = [place];
  }
  const drawSoon = (): void => void (timer ??= setTimeout(draw, REDRAW_MS, true));

  async function whileBusy(work: () => Promise<void>): Promise<void> {
    picker.busy = ++waits > 0;
    await reporting(parley.log, work);
    if (closed.signal.aborted) return;
    picker.busy = --waits > 0;
    draw(true);
  }

  function search(): void {
    limit = FIRST_ROWS;
    draw(false);
  }

  picker.title = 'Chat History';
  picker.placeholder = history.all.length > 0 ? 'Search titles and text' : 'Your chats will be listed here';
  picker.value = query;
  picker.matchOnDetail = true;
  picker.keepScrollPosition = true;
  picker.onDidChangeValue(search);
  picker.onDidTriggerItemButton(
    ({ item: { past }, button }) => past && chosen.resolve({ past, button, query: picker.value }),
  );
  picker.onDidHide(() => chosen.resolve(undefined));
  picker.onDidAccept(() => {
    const [row] = picker.selectedItems;
    if (row?.past) chosen.resolve({ past: row.past, query: picker.value });
    if (row !== MORE) return;
    limit *= 4;
    draw(true);
  });
  history.on('changed', drawSoon);
  search();
  picker.show();
  // The rows are on their way before any chat is read or any agent asked.
  const asking = setTimeout(() => {
    void whileBusy(() => history.readTexts(closed.signal));
    void whileBusy(() => history.askAgents(closed.signal, AGENT_PATIENCE_MS));
  }, REDRAW_MS);
  try {
    return await chosen.promise;
  } finally {
    closed.abort();
    for (const pending of [timer, asking]) clearTimeout(pending);
    history.off('changed', drawSoon);
    picker.dispose();
  }
}

function keyOf(past: Past | undefined): string | null | undefined {
  return past?.id ?? past?.sessionId;
}
