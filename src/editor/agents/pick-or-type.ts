import * as vscode from 'vscode';
import { inLabel } from '../plain-text.ts';

export interface Suggestion {
  value: string | undefined;
  description?: string;
}

export interface Prompt {
  title: string;
  step?: number;
  totalSteps?: number;
  placeholder: string;
  /** What a typed value has to look like. */
  pattern: RegExp;
  /** The pattern in words, for a typed value that does not fit it. */
  rule: string;
  /** Shown as each list arrives, in this order. */
  suggestions: (Suggestion[] | Promise<Suggestion[]>)[];
}

/** A quick-pick that also takes a value that it does not list, and does not wait for slow suggestions. */
export function pickOrType({ pattern, rule, suggestions, ...appearance }: Prompt): Promise<string | undefined> {
  const picker = Object.assign(vscode.window.createQuickPick(), appearance, {
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
  const misfit = { label: rule, iconPath: new vscode.ThemeIcon('warning'), alwaysShow: true };
  const arrived = suggestions.map((list) => (Array.isArray(list) ? list : undefined));

  function show(): void {
    const rows = new Map<string, vscode.QuickPickItem>();
    for (const { value, description } of arrived.flatMap((list) => list ?? [])) {
      if (value && pattern.test(value) && !rows.has(value))
        rows.set(value, { label: value, description: description && inLabel(description) });
    }
    const typed = picker.value.trim();
    if (pattern.test(typed) && !rows.has(typed))
      rows.set(typed, { label: typed, description: 'Use as typed', alwaysShow: true });
    picker.items = [...rows.values(), ...(typed && !pattern.test(typed) ? [misfit] : [])];
    picker.busy = arrived.includes(undefined);
  }

  return new Promise((resolve) => {
    let open = true;
    suggestions.forEach((list, index) => {
      void Promise.resolve(list).then((items) => {
        if (!open || arrived[index]) return;
        arrived[index] = items;
        // New rows must not move the choice from under a finger that is on its way to Enter.
        const active = picker.activeItems[0]?.label;
        show();
        if (active) picker.activeItems = picker.items.filter(({ label }) => label === active);
      });
    });
    picker.onDidChangeValue(show);
    picker.onDidAccept(() => {
      const [chosen] = picker.selectedItems;
      if (!chosen || chosen === misfit) return;
      resolve(chosen.label);
      picker.hide();
    });
    picker.onDidHide(() => {
      open = false;
      resolve(undefined);
      picker.dispose();
    });
    show();
    picker.show();
  });
}
