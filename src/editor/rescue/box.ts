// The one box that starts a rescue: the problem is typed, what goes along is listed, and the rest is behind buttons.
import * as vscode from 'vscode';
import type { RescueOptions } from '../../jobs/rescue/options.ts';
import { reporting } from '../commands.ts';
import type { Parley } from '../parley.ts';
import { inLabel } from '../plain-text.ts';
import { type Choice, choicesFor, describeDraft, type Draft } from './choices.ts';
import type { Clue } from './context.ts';

interface Row extends vscode.QuickPickItem {
  clue: Clue;
}

type Answer = { problem: string; choice?: Choice };

/** `later` are clues that take a moment to find. Undefined if the user leaves. */
export async function askForRescue(
  parley: Parley,
  start: Draft,
  clues: Clue[],
  later: Promise<Clue[]>,
): Promise<{ options: RescueOptions; clues: Clue[] } | undefined> {
  let draft = start;
  const unwanted = new Set<string>();
  for (;;) {
    const answer = await showBox(parley, draft, clues, later, unwanted);
    if (!answer) return undefined;
    const { problem, choice } = answer;
    draft = { ...draft, problem: problem.trim() || undefined };
    if (!choice) return { options: draft, clues: [...clues, ...(await later)].filter(({ id }) => !unwanted.has(id)) };
    draft = { ...draft, ...(await reporting(parley.log, () => choice.choose())) };
  }
}

function showBox(
  parley: Parley,
  draft: Draft,
  clues: Clue[],
  later: Promise<Clue[]>,
  unwanted: Set<string>,
): Promise<Answer | undefined> {
  const box = vscode.window.createQuickPick<Row>();
  const choices = choicesFor(parley, draft);
  const list = (listed: Clue[]): void => {
    box.items = listed.map((clue) => ({
      clue,
      label: inLabel(clue.label),
      description: clue.description,
      iconPath: new vscode.ThemeIcon(clue.icon),
      alwaysShow: true,
    }));
    box.selectedItems = box.items.filter(({ clue }) => !unwanted.has(clue.id));
    const question = `What is the problem?${listed.length > 0 ? ' The ticked items go along' : ''}`;
    box.placeholder = draft.resume ? 'Anything to add? Press Enter to go on' : question;
  };
  const noteUnwanted = (): void => {
    for (const row of box.items) unwanted[box.selectedItems.includes(row) ? 'delete' : 'add'](row.clue.id);
  };
  Object.assign(box, {
    title: inLabel(describeDraft(parley, draft)),
    value: draft.problem ?? '',
    buttons: choices,
    canSelectMany: true,
    ignoreFocusOut: true,
    busy: true,
  });
  list(clues);
  box.show();

  return new Promise((resolve) => {
    let open = true;
    const finish = (answer?: Answer): void => {
      if (!open) return;
      open = false;
      noteUnwanted();
      box.dispose();
      resolve(answer);
    };
    void later.then((found) => {
      if (!open) return;
      box.busy = false;
      noteUnwanted();
      if (found.length > 0) list([...clues, ...found]);
    });
    box.onDidAccept(() => {
      if (box.value.trim() || draft.resume) finish({ problem: box.value });
      else box.placeholder = 'Say what is wrong first, such as: the login test fails';
    });
    box.onDidTriggerButton((button) => finish({ problem: box.value, choice: button as Choice }));
    box.onDidHide(() => finish());
  });
}
