// The quick-pick for one request. Whatever keys were meant for something else, they must answer nothing:
// the first row and both of its neighbours are harmless, and typing hides the answers altogether.
import * as vscode from 'vscode';

export interface Row extends vscode.QuickPickItem {
  run?(): unknown;
  /** It only closes the picker. */
  putsOff?: boolean;
}

export interface PickerSetup {
  title: string;
  placeholder: string;
  /** What is being asked. Choosing it does nothing. */
  subject: Row;
  /** Shows the whole request in an editor, which the picker would cover if it stayed. */
  details: Row;
  answers: Row[];
  more: Row[];
  /** Takes text that was typed into the picker. */
  keepText(text: string): void;
  /** Closes the picker. */
  signal: AbortSignal;
}

/** Between one picker and the next, so that a double click or a repeated key cannot answer both. */
export const PAUSE_MS = 500;

const SEPARATOR: Row = { label: '', kind: vscode.QuickPickItemKind.Separator };
const LATER: Row = { label: '$(clock) Decide Later', description: 'Esc', putsOff: true };
const TYPED: Row = {
  label: '$(edit) Put this text in the message box',
  description: 'The request keeps waiting',
  alwaysShow: true,
  putsOff: true,
};

/** Settles with the row that closed the picker, if any did. */
export function pickRow(setup: PickerSetup): Promise<Row | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  const rows = [setup.subject, setup.details, SEPARATOR, ...setup.answers, SEPARATOR, ...setup.more, LATER];
  const close = (): void => picker.hide();
  let chosen: Row | undefined;
  picker.title = setup.title;
  picker.placeholder = setup.placeholder;
  picker.items = rows;
  picker.activeItems = [setup.subject];

  picker.onDidChangeValue((value) => {
    const wanted = value ? [TYPED] : rows;
    if (picker.items[0] !== wanted[0]) picker.items = wanted;
  });
  picker.onDidAccept(() => {
    // The editor may have filtered the rows by typed text before they were replaced.
    const row = picker.value ? TYPED : picker.selectedItems[0];
    if (!row?.run && !row?.putsOff) return;
    chosen = row;
    close();
  });
  setup.signal.addEventListener('abort', close);
  picker.show();

  return new Promise((resolve) => {
    picker.onDidHide(() => {
      setup.signal.removeEventListener('abort', close);
      if (picker.value) setup.keepText(picker.value);
      picker.dispose();
      resolve(chosen);
    });
  });
}
